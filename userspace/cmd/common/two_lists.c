// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/two_lists.h"
#include "extras/algebra/algebra.h"
#include "input/collect.h"
#include "input/input.h"
#include "util/json.h"
#include "util/memory.h"
#include "write/output.h"

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct bw_binary *binary = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &binary->read;
		state->child_inputs[1] = &binary->json;
		return 0;
	case ARGP_KEY_ARG:
		if (binary->paths[1])
			argp_error(state, "name only two FILEs; to combine several into one, use \"bloomwall merge\"");
		binary->paths[!!binary->paths[0]] = value;
		return 0;
	case ARGP_KEY_END:
		if (!binary->paths[1])
			argp_error(state, "name two FILEs; one may be - for standard input");
		return bw_input_check(binary->paths, 2) ? EINVAL : 0;
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp bw_binary_argp = {
	.parser = parse_option,
	.args_doc = "A B",
	.children = (const struct argp_child[]){
		{ .argp = &bw_read_argp }, { .argp = &bw_json_argp }, { .argp = &bw_memory_argp }, {}
	},
};

/**
 * bw_binary_read() - read the files A and B into their sets
 * @binary: the paths and options
 *
 * Return: 0, or -1 after reporting.
 */
int bw_binary_read(struct bw_binary *binary)
{
	struct bw_read_options b_options = binary->read;

	/* What is subtracted is often a whitelist, and may say so in its title. */
	b_options.ignore_headings = true;
	return bw_input_list(binary->paths[0], &binary->read, bw_take_into_set, binary->a,
			     &binary->summaries[0]) ?:
	       bw_input_list(binary->paths[1], &b_options, bw_take_into_set, binary->b,
			     &binary->summaries[1]);
}

static void report_input(const struct bw_summary *summary, const char *name)
{
	bw_summary_print_skipped(summary);
	if (bw_summary_only_exceptions(summary))
		bw_notice("%s holds only exceptions, so it covers nothing; to apply them, use \"bloomwall merge A B\"",
			  name);
}

/**
 * bw_binary_run() - compute a set from two files, and print it
 * @binary: the paths and options
 * @compute: reads the files and fills in the result
 *
 * Return: the exit status of the command.
 */
int bw_binary_run(struct bw_binary *binary, int (*compute)(struct bw_binary *binary))
{
	int error;

	binary->a = bw_set_new();
	binary->b = bw_set_new();
	binary->result = bw_set_new();
	error = binary->a && binary->b && binary->result ? compute(binary) : -1;
	bw_set_free(binary->a);
	bw_set_free(binary->b);
	if (!error) {
		report_input(&binary->summaries[0], "A");
		report_input(&binary->summaries[1], "B");
		error = bw_set_prune(&binary->result) ?: bw_output_set(binary->result, binary->json);
	}
	bw_set_free(binary->result);
	return error ? BW_EXIT_ERROR : 0;
}
