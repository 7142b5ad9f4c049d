// SPDX-License-Identifier: GPL-2.0-only
/* The flags that say which lists or files a lookup uses. */
#include "cmd/common/args.h"
#include "lookup/lookup.h"

enum { OPTION_FILE = 0x4649, OPTION_USE_LIST };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct bw_lookup_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->read;
		return 0;
	case OPTION_FILE:
		if (options->file_count == ARRAY_SIZE(options->files))
			argp_error(state, "there are more than %d files; combine them with \"bloomwall compile\"",
				   BLOOMWALL_MAX_LISTS);
		options->files[options->file_count++] = arg;
		return 0;
	case OPTION_USE_LIST:
		if (options->list_count == ARRAY_SIZE(options->lists))
			argp_error(state, "--use-list can be given at most %d times",
				   BLOOMWALL_MAX_LISTS);
		options->lists[options->list_count++] = arg;
		return 0;
	case ARGP_KEY_SUCCESS:
		return bw_lookup_validate(options) ? EINVAL : 0;
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp bw_lookup_argp = {
	.options = (const struct argp_option[]){
		{ .name = "use-list", .key = OPTION_USE_LIST, .arg = "LIST",
		  .doc = "Use only this list. Can be given more than once" },
		{ .name = "file", .key = OPTION_FILE, .arg = "FILE",
		  .doc = "Use this text or compiled file instead of the kernel's lists. This needs neither root nor the module. Can be given more than once" },
		{}
	},
	.parser = parse_option,
	.children = (const struct argp_child[]){ { .argp = &bw_read_argp }, {} },
};
