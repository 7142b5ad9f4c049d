// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "host/host.h"
#include "lists/advice.h"
#include "util/util.h"

struct deletion {
	const char *list;
	struct bw_entries entries;
	struct bw_read_options read;
	bool force;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct deletion *deletion = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &deletion->force;
	state->child_inputs[1] = &deletion->read;
	return 0;
}

static const struct argp argp = {
	.parser = parse_option,
	.args_doc = "LIST ENTRY...",
	.doc = "Delete entries that were added with \"bloomwall add\", and report any list that still blocks them. You cannot delete a loaded entry; add an exception instead, with \"bloomwall add LIST @@ENTRY\". If ENTRY is -, the entries are read from standard input. If most of its lines are invalid, use --force to accept the valid ones.\vExamples:\n"
	       "  bloomwall del banned 203.0.113.7\n"
	       "  bloomwall del ads @@cdn.shop.example",
	.children = (const struct argp_child[]){
		{ .argp = &bw_ssh_force_argp },
		{ &bw_read_argp, 0, "Options for reading standard input:", 1 },
		{}
	},
};

static void report_absent(const struct deletion *deletion, const bool *present)
{
	char text[BW_TEXT_MAX];
	size_t absent = 0;

	for (size_t i = 0; i < deletion->entries.count; i++) {
		if (present[i] || absent++ >= BW_NOTICES)
			continue;
		bw_format_entry(&deletion->entries.items[i].entry, text);
		bw_notice("%s is not among the entries added to %s", text, deletion->list);
	}
	if (absent > BW_NOTICES)
		bw_notice("%s more entries are not among them either",
			  bw_count_text(absent - BW_NOTICES).text);
}

static int delete(struct bw_kernel *kernel, struct deletion *deletion, bool *present)
{
	const struct bw_entries *entries = &deletion->entries;
	struct bw_list_change change = { .name = deletion->list };

	if (bw_list_require(kernel, deletion->list) || bw_change_begin(kernel) ||
	    bw_change_list(kernel, &change) ||
	    bw_change_del(kernel, entries->items, entries->count, present) ||
	    bw_commit_guarded(kernel, deletion->force))
		return -1;
	report_absent(deletion, present);
	bw_advise_on_deleted(kernel, entries);
	return 0;
}

int bw_cmd_del(int argc, char **argv)
{
	struct deletion deletion = {};
	int first = bw_parse_args(&argp, argc, argv, &deletion), result = -1;
	struct bw_kernel *kernel = NULL;
	bool *present;

	if (argc - first < 2)
		return bw_usage_error(argv, "name a list, and then at least one entry");
	deletion.list = argv[first];
	if (!bw_entries_read(&deletion.entries, argv + first + 1, argc - first - 1, &deletion.read,
			     deletion.force))
		kernel = bw_kernel_open();
	if (kernel) {
		present = calloc(deletion.entries.count + 1, sizeof(*present));
		result = present ? delete(kernel, &deletion, present) : bw_error("out of memory");
		free(present);
	}
	bw_kernel_close(kernel);
	bw_entries_free(&deletion.entries);
	return result ? BW_EXIT_ERROR : 0;
}
