// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "input/collect.h"
#include "util/json.h"
#include "util/memory.h"
#include "write/output.h"
#include "write/write.h"

#define OPTION_TO 0x100

struct request {
	struct bw_read_options read;
	const struct bw_target *target;
	bool json;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->read;
		state->child_inputs[1] = &request->json;
		return 0;
	case OPTION_TO:
		request->target = bw_target_find(value);
		return request->target ? 0 : EINVAL;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one FILE, or - for standard input");
		return 0;
	case ARGP_KEY_SUCCESS:
		if (request->target && request->json)
			argp_error(state, "--to and --json cannot be used together: give one of them");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "to", OPTION_TO, "TARGET", 0,
		  "Convert the result to the format " BW_WRITE_TARGETS, 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "FILE...",
	.doc = "Print the union of lists in canonical form, with as few entries as possible. Prefixes are aggregated, and names and URLs that another entry covers are removed. An exception in any FILE applies to all of them.\vExamples:\n"
	       "  bloomwall merge firehol_level1.netset drop.txt > abuse.txt\n"
	       "  bloomwall merge --to unbound hosts.txt > blocked.conf\n"
	       "  bloomwall merge --memory 256M huge.txt.zst",
	.children = (const struct argp_child[]){
		{ .argp = &bw_read_argp }, { .argp = &bw_json_argp }, { .argp = &bw_memory_argp }, {}
	},
};

int bw_cmd_merge(int argc, char **argv)
{
	struct request request = {};
	int first = bw_parse_args(&argp, argc, argv, &request), error;
	struct bw_summary summary;
	struct bw_set *set = bw_set_read(argv + first, argc - first, &request.read, &summary);

	if (!set)
		return BW_EXIT_ERROR;
	if (request.target)
		error = bw_write(request.target, stdout, set) ?: bw_flush_output();
	else
		error = bw_output_set(set, request.json);
	if (!error) {
		bw_set_get_counts(set, &summary);
		bw_summary_print("merge", &summary);
	}
	bw_set_free(set);
	return error ? BW_EXIT_ERROR : 0;
}
