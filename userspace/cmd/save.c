// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "cmd/commands.h"

int bw_cmd_save(int argc, char **argv)
{
	bw_error("%s is not written yet", argv[argc - argc]);
	return BW_EXIT_ERROR;
}
