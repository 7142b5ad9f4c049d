// SPDX-License-Identifier: GPL-2.0-only
#include "input/input.h"
#include "read/parser/rules.h"
#include "read/parser/where.h"
#include "util/util.h"

int bw_input_check(char *const *paths, unsigned int nr_paths)
{
	unsigned int pipes = 0;

	for (unsigned int i = 0; i < nr_paths; i++)
		pipes += !strcmp(paths[i], "-");
	if (pipes > 1)
		return bw_error("standard input can be read only once, so give \"-\" only once");
	return 0;
}

int bw_input_read(const struct bw_input *input, struct bw_summary *total)
{
	struct bw_read_options options = input->options;
	struct bw_where matches;
	int error = 0;

	*total = (struct bw_summary){};
	if (bw_input_check(input->paths, input->nr_paths))
		return -1;
	bw_where_init(&matches, &options);
	options.matches = input->nr_paths > 1 ? &matches : NULL;
	options.rules = bw_rules_new();
	if (!options.rules)
		return -1;

	for (unsigned int i = 0; i < input->nr_paths && !error; i++) {
		const char *path = input->paths[i];
		struct bw_summary summary;

		if (input->labels)
			options.label = input->labels[i];
		error = bw_read_file(path, &options, input->sinks, input->nr_sinks, &summary);
		if (!error && !input->force && bw_summary_mostly_unreadable(&summary))
			error = bw_refuse_unreadable(options.label ?: path, &summary,
						     input->force_advice ?: "");
		if (!error && input->is_allow_list)
			error = bw_rules_end_file(options.rules,
						  bw_summary_only_exceptions(&summary));
		error = error ?: input->end_file(input->context, &summary);
		bw_summary_add(total, &summary);
	}

	if (!error && options.matches)
		error = bw_where_check(&matches, NULL);
	options.label = input->options.label;
	if (!error)
		error = bw_rules_finish(&options, input->sinks, total);
	bw_rules_free(options.rules);
	return error;
}
