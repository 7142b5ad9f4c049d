// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "entry/text.h"
#include "extras/count/histogram.h"
#include "input/collect.h"
#include "input/input.h"
#include "util/json.h"
#include "util/memory.h"
#include "write/output.h"

enum {
	OPTION_EXACTLY = 0x100,
	OPTION_AT_LEAST,
	OPTION_AT_MOST,
	OPTION_PER_FILE,
};

struct request {
	struct bw_read_options read;
	struct bw_selection selection;
	bool per_file;
	struct bw_output output;
};

static void narrow(struct argp_state *state, u64 least, u64 most)
{
	struct bw_selection *selection = &((struct request *)state->input)->selection;

	selection->least = max(selection->least, least);
	selection->most = min(selection->most, most);
	if (selection->least > selection->most)
		argp_error(state, "--exactly, --at-least and --at-most contradict each other; change or remove one of them");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct request *request = state->input;
	u64 count;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->read;
		state->child_inputs[1] = &request->output.json;
		return 0;
	case OPTION_EXACTLY:
		count = bw_positive_option(state, "--exactly", value);
		narrow(state, count, count);
		return 0;
	case OPTION_AT_LEAST:
		narrow(state, bw_positive_option(state, "--at-least", value), U64_MAX);
		return 0;
	case OPTION_AT_MOST:
		narrow(state, 1, bw_positive_option(state, "--at-most", value));
		return 0;
	case OPTION_PER_FILE:
		request->per_file = true;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one FILE, or - for standard input");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "exactly", OPTION_EXACTLY, "N", 0, "Print only entries that occur N times", 0 },
		{ "at-least", OPTION_AT_LEAST, "N", 0,
		  "Print only entries that occur N times or more", 0 },
		{ "at-most", OPTION_AT_MOST, "N", 0,
		  "Print only entries that occur N times or fewer", 0 },
		{ "per-file", OPTION_PER_FILE, NULL, 0,
		  "Count an entry at most once in each FILE", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "FILE...",
	.doc = "Print each entry with the number of times that it occurs, the most frequent first. Entries are compared in canonical form, and not by what they cover.\vExamples:\n"
	       "  bloomwall count --per-file --at-least 3 feeds/*.txt\n"
	       "  bloomwall count --exactly 1 --memory 512M addresses.txt",
	.children = (const struct argp_child[]){
		{ .argp = &bw_read_argp }, { .argp = &bw_json_argp }, { .argp = &bw_memory_argp }, {}
	},
};

static int add_prefixes(void *histogram, const struct bw_entry *entry)
{
	struct bw_entry prefix;

	bw_for_each_prefix(&prefix, entry) {
		if (bw_histogram_add(histogram, &prefix))
			return -1;
	}
	return 0;
}

static int add_once(void *histogram, const struct bw_entry *entry, u64 count)
{
	(void)count;
	return bw_histogram_add(histogram, entry);
}

static int count_file(const struct request *request, const char *path, struct bw_histogram *histogram,
		      struct bw_summary *summary)
{
	struct bw_histogram *in_file = bw_histogram_new(1);
	int error;

	error = !in_file ? -1 :
		bw_input_list(path, &request->read, add_prefixes, in_file, summary) ?:
		bw_histogram_walk(in_file, add_once, histogram);
	bw_histogram_free(in_file);
	return error;
}

static int print_entry(void *output, const struct bw_entry *entry, u64 count)
{
	return bw_output_entry(output, entry, count);
}

int bw_cmd_count(int argc, char **argv)
{
	struct request request = { .selection = { 1, U64_MAX, U64_MAX } };
	int first = bw_parse_args(&argp, argc, argv, &request);
	struct bw_histogram *histogram = bw_histogram_new(request.selection.most);
	int error = histogram ? bw_input_check(argv + first, argc - first) : -1;
	struct bw_summary summary = {};

	if (!error && !request.per_file)
		error = bw_input_lists(argv + first, argc - first, &request.read, add_prefixes,
				       histogram, &summary);
	for (int i = first; i < argc && !error && request.per_file; i++)
		error = count_file(&request, argv[i], histogram, &summary);
	if (!error)
		bw_summary_print_skipped(&summary);
	error = error ?: bw_histogram_rank(histogram, &request.selection, print_entry, &request.output) ?:
		bw_output_end(&request.output);
	bw_histogram_free(histogram);
	return error ? BW_EXIT_ERROR : 0;
}
