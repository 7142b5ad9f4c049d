// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "cmd/commands.h"
#include "load/alter.h"

#define OPTION_FOR 256

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct bw_settings *settings = state->input;

	if (key != OPTION_FOR)
		return ARGP_ERR_UNKNOWN;
	if (bw_parse_duration(arg, &settings->pause) && settings->pause)
		return 0;
	return bw_error("--for takes a time such as 30s, 10m or 1h30m, not \"%s\"", arg);
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "for", OPTION_FOR, "TIME", 0, "Resume by itself after this long", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "[LIST...]",
	.doc = "Stop matching, in the named lists or in all, and keep their content. Loading a paused list does not resume it.\vExamples:\n"
	       "  bloomwall pause --for 10m\n"
	       "  bloomwall pause ads trackers",
};

int bw_cmd_pause(int argc, char **argv)
{
	struct bw_settings settings = { .named = BW_SET_PAUSE, .pause = BLOOMWALL_PAUSE_FOR_EVER };
	struct bw_list_change change = { .settings = &settings };
	int first = bw_parse_args(&argp, argc, argv, &settings);

	/* Nothing stands in the way of the off-switch. */
	return bw_alter_lists(argv + first, argc - first, change, true);
}
