// SPDX-License-Identifier: GPL-2.0-only
/* The flags of "load". */
#include "cmd/common/args.h"
#include "lists/load.h"

enum { OPTION_FORCE = 256, OPTION_INCLUDE_LOCAL };

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct bw_load *load = state->input;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &load->source;
		state->child_inputs[1] = &load->settings;
		return 0;
	case OPTION_FORCE:
		load->force = true;
		return 0;
	case OPTION_INCLUDE_LOCAL:
		load->include_local = true;
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp bw_load_argp = {
	.options = (const struct argp_option[]){
		{ "force", OPTION_FORCE, NULL, 0,
		  "Load the list even if it is empty, has mostly invalid lines, covers all addresses (a /0), or blocks your SSH connection",
		  0 },
		{ "include-local", OPTION_INCLUDE_LOCAL, NULL, 0,
		  "Do not exclude private and other local addresses, or this machine's gateways and resolvers",
		  0 },
		{}
	},
	.parser = parse_option,
	.children = (const struct argp_child[]){
		{ &bw_source_argp, 0, "Options for reading files:", 1 },
		{ &bw_settings_argp, 0, BW_SETTINGS_HELP, 2 },
		{}
	},
};
