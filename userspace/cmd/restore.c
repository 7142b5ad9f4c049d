// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "cmd/common/state_args.h"
#include "state/state.h"

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "boot", .key = BW_OPTION_UNATTENDED,
		  .doc = "For the boot: if something is damaged, restore all the rest and exit with 2. Do nothing if nothing is saved, or if the kernel's command line has bloomwall.off" },
		{}
	},
	.parser = bw_state_parse_option,
	.args_doc = "[FILE]",
	.doc = "Bring back the lists that \"save\" wrote to FILE, by default " BW_STATE_DIRECTORY ": all of them or none. Each replaces any list of its name, and other lists stay. The time since the save counts against timeouts and pauses.\vExamples:\n"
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
