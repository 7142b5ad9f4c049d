// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "state/attach.h"

enum { OPTION_GENERIC = 256, OPTION_PENDING };

struct options {
	bool generic, pending;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	(void)arg;
	if (key == OPTION_GENERIC)
		options->generic = true;
	else if (key == OPTION_PENDING)
		options->pending = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "generic", .key = OPTION_GENERIC,
		  .doc = "Use generic XDP, even if the driver has native XDP" },
		{ .name = "pending", .key = OPTION_PENDING,
		  .doc = "Attach to the interfaces that \"bloomwall stats\" shows as pending, if they now exist. udev runs this" },
		{}
	},
	.parser = parse_option,
	.args_doc = "INTERFACE...\n--pending",
	.doc = "Drop packets from listed sources in the network driver, with XDP. This blocks the same packets as before, but a flood takes much less processor time. Another XDP program is never replaced. If one interface cannot be attached, none is. Some drivers reset the link for a few seconds.\vExamples:\n"
	       "  sudo bloomwall attach eth0\n"
	       "  sudo bloomwall attach --generic wan0 wan1",
};

int bw_cmd_attach(int argc, char **argv)
{
	struct options options = {};
	int first = bw_parse_args(&argp, argc, argv, &options);

	if (options.pending && (first < argc || options.generic))
		return bw_usage_error(argv, "--pending takes no interface and no other option");
	if (options.pending)
		return bw_attach_pending() ? BW_EXIT_ERROR : 0;
	if (first == argc)
		return bw_usage_error(argv, "name the interface to attach to");
	return bw_attach(argv + first, options.generic) ? BW_EXIT_ERROR : 0;
}
