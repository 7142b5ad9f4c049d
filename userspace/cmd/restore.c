// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "cmd/common/state_args.h"
#include "state/state.h"

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "boot", .key = BW_OPTION_UNATTENDED,
		  .doc = "Use this at boot. If saved data is damaged, restore everything else and exit with status 2. Do nothing if nothing was saved, or if the kernel command line contains bloomwall.off" },
		{}
	},
	.parser = bw_state_parse_option,
	.args_doc = "[FILE]",
	.doc = "Restore the lists that \"bloomwall save\" wrote to FILE (default " BW_STATE_DIRECTORY "). If one list cannot be restored, nothing is changed. Each saved list replaces the list with the same name, and other lists remain. The time since the save is subtracted from timeouts and pauses.\vExamples:\n"
	       "  sudo bloomwall restore\n"
	       "  sudo bloomwall restore backup.bws",
};

int bw_cmd_restore(int argc, char **argv)
{
	struct bw_state_arguments arguments = {};

	bw_parse_args(&argp, argc, argv, &arguments);
	if (arguments.unattended ? bw_restore_at_boot() : bw_restore(arguments.path))
		return BW_EXIT_ERROR;
	return 0;
}
