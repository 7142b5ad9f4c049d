// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "host/host.h"
#include "lists/alter.h"
#include "util/util.h"

static const struct argp argp = {
	.args_doc = "LIST...",
	.doc = "Delete all added entries of the lists. Loaded entries remain.\vExamples:\n"
	       "  bloomwall flush banned\n"
	       "  bloomwall flush ads    # also deletes added exceptions",
	.children = (const struct argp_child[]){ { .argp = &bw_ssh_force_argp }, {} },
};

int bw_cmd_flush(int argc, char **argv)
{
	struct bw_list_change change = { .flags = BLOOMWALL_F_FLUSH };
	bool force = false;
	int first = bw_parse_args(&argp, argc, argv, &force);

	if (first == argc)
		return bw_usage_error(argv, "name the list to flush");
	return bw_alter_lists(argv + first, argc - first, change, force);
}
