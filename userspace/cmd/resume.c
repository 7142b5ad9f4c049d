// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "host/host.h"
#include "lists/alter.h"
#include "util/util.h"

static const struct argp argp = {
	.args_doc = "[LIST...]",
	.doc = "Enable paused lists again: the named lists, or all lists if you name none.\vExamples:\n"
	       "  bloomwall resume\n"
	       "  bloomwall resume ads",
	.children = (const struct argp_child[]){ { .argp = &bw_ssh_force_argp }, {} },
};

int bw_cmd_resume(int argc, char **argv)
{
	struct bw_list_settings settings = { .named = BW_SET_PAUSE, .pause = 0 };
	struct bw_list_change change = { .settings = &settings };
	bool force = false;
	int first = bw_parse_args(&argp, argc, argv, &force);

	return bw_alter_lists(argv + first, argc - first, change, force);
}
