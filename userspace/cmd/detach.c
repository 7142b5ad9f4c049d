// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "state/attach.h"

enum { OPTION_ALL = 256, OPTION_TEMPORARY };

struct options {
	bool all, temporary;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	(void)arg;
	if (key == OPTION_ALL)
		options->all = true;
	else if (key == OPTION_TEMPORARY)
		options->temporary = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "all", .key = OPTION_ALL,
		  .doc = "Detach from every interface of this network namespace" },
		{ .name = "temporary", .key = OPTION_TEMPORARY,
		  .doc = "Use this before rmmod. Detach from every interface of every network namespace, but keep the attachments for the next restore" },
		{}
	},
	.parser = parse_option,
	.args_doc = "INTERFACE...\n--all\n--temporary",
	.doc = "Undo \"bloomwall attach\". The lists still apply, and any other XDP program stays.\vExamples:\n"
	       "  sudo bloomwall detach eth0\n"
	       "  sudo bloomwall detach --temporary && sudo rmmod bloomwall",
};

int bw_cmd_detach(int argc, char **argv)
{
	struct options options = {};
	int first = bw_parse_args(&argp, argc, argv, &options);

	if ((first < argc) + options.all + options.temporary != 1)
		return bw_usage_error(argv, "give either interfaces, or --all, or --temporary");
	return (options.temporary ? bw_detach_temporarily() : bw_detach(argv + first)) ?
	       BW_EXIT_ERROR : 0;
}
