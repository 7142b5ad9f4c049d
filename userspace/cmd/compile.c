// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cmd/commands.h"
#include "fileformat/sections.h"
#include "input/source.h"
#include "util/memory.h"

#define OPTION_FORCE 256

struct arguments {
	struct bw_source source;
	const char *output;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->source;
		return 0;
	case 'o':
		arguments->output = arg;
		return 0;
	case OPTION_FORCE:
		arguments->source.force = true;
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one FILE, or - for standard input");
		return 0;
	case ARGP_KEY_SUCCESS:
		if (!arguments->output)
			argp_error(state, "say where to write the list, with -o OUT");
		else if (!strcmp(arguments->output, "-") && isatty(STDOUT_FILENO))
			argp_error(state, "a compiled list is binary: send it to a file or a pipe");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "output", .key = 'o', .arg = "OUT",
		  .doc = "Write to OUT, or to standard output if OUT is -" },
		{ .name = "force", .key = OPTION_FORCE,
		  .doc = "Accept input that is empty, or in which most lines are invalid" },
		{}
	},
	.parser = parse_option,
	.args_doc = "FILE... -o OUT",
	.doc = "Combine lists into one binary file. Every command accepts that file as a FILE, and reads it without parsing text. OUT is replaced atomically.\vExamples:\n"
	       "  bloomwall compile hosts.txt easylist.txt -o ads.bwl\n"
	       "  zcat urls.gz | bloomwall compile - --approximate 1e-4 -n 1e9 -o urls.bwl\n"
	       "  bloomwall check --file ads.bwl tracker.example\n"
	       "  sudo bloomwall load adverts ads.bwl",
	.children = (const struct argp_child[]){
		{ .argp = &bw_source_argp }, { .argp = &bw_memory_argp }, {}
	},
};

static int compile(const struct arguments *arguments, char **files, size_t count,
		   struct bw_block_writer *blocks)
{
	struct bw_sections_writer sections = { .blocks = blocks };
	struct bw_summary summary;
	u64 size;

	if (bw_blocks_create(blocks, arguments->output, BW_FILE_COMPILED) ||
	    bw_source_read(&arguments->source, files, count, bw_sections_write, &sections,
			   &summary))
		return -1;
	/* If the program that feeds a pipe has failed, a list in use must not be emptied. */
	if (!sections.len && !arguments->source.force) {
		bw_summary_print_skipped(&summary);
		return bw_error("the input holds no entries; use --force to write an empty list");
	}
	if (bw_sections_finish(&sections))
		return -1;
	size = blocks->offset + BW_END_SIZE;
	if (bw_blocks_commit(blocks))
		return -1;
	if (summary.files)
		bw_summary_print(arguments->output, &summary);
	bw_notice("%s: wrote %s", arguments->output, bw_size_text(size).text);
	return 0;
}

int bw_cmd_compile(int argc, char **argv)
{
	struct arguments arguments = { .source.may_be_empty = true };
	int first = bw_parse_args(&argp, argc, argv, &arguments);
	struct bw_block_writer blocks;

	if (!compile(&arguments, argv + first, argc - first, &blocks))
		return 0;
	bw_atomic_abort(&blocks.file);
	return BW_EXIT_ERROR;
}
