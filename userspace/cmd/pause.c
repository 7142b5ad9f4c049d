// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "host/host.h"
#include "lists/alter.h"
#include "util/util.h"

#define OPTION_FOR 256

struct options {
	struct bw_list_settings settings;
	bool force;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &options->force;
		return 0;
	}
	if (key != OPTION_FOR)
		return ARGP_ERR_UNKNOWN;
	if (bw_parse_duration(arg, &options->settings.pause) && options->settings.pause)
		return 0;
	return bw_error("--for takes a time such as 30s, 10m or 1h30m, not \"%s\"", arg);
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "for", OPTION_FOR, "TIME", 0, "Resume automatically after TIME, such as 10m", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "[LIST...]",
	.doc = "Disable the named lists, or all lists if you name none. Their entries are kept. Loading a paused list does not resume it.\vExamples:\n"
	       "  bloomwall pause --for 10m\n"
	       "  bloomwall pause ads trackers",
	.children = (const struct argp_child[]){ { .argp = &bw_ssh_force_argp }, {} },
};

int bw_cmd_pause(int argc, char **argv)
{
	struct options options = {
		.settings = { .named = BW_SET_PAUSE, .pause = BLOOMWALL_PAUSE_FOR_EVER },
	};
	struct bw_list_change change = { .settings = &options.settings };
	int first = bw_parse_args(&argp, argc, argv, &options);

	/* Pausing an allow list can lock someone out, but pausing all of them cannot. */
	return bw_alter_lists(argv + first, argc - first, change, options.force || first == argc);
}
