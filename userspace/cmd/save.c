// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/state_args.h"
#include "state/state.h"

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "auto", .key = BW_OPTION_UNATTENDED,
		  .doc = "Use this at shutdown and in timers. Keep saved lists that were not restored, and do nothing if the module is not loaded" },
		{ .name = "every", .key = BW_OPTION_EVERY, .arg = "TIME",
		  .doc = "With --auto: keep running, save any changes at this interval, and save once more when stopped" },
		{}
	},
	.parser = bw_state_parse_option,
	.args_doc = "[FILE]",
	.doc = "Save every list with its settings, added entries and timeouts. The save is atomic, and data that has not changed is not written again. FILE is a file, a directory, or - for standard output. The default is " BW_STATE_DIRECTORY ", or a separate directory for each other network namespace.\vExamples:\n"
	       "  sudo bloomwall save\n"
	       "  sudo bloomwall save backup.bws\n"
	       "  sudo bloomwall save - | ssh root@standby.example bloomwall restore -",
};

int bw_cmd_save(int argc, char **argv)
{
	struct bw_state_arguments arguments = {};

	bw_parse_args(&argp, argc, argv, &arguments);
	if (arguments.path && !strcmp(arguments.path, "-") && isatty(STDOUT_FILENO)) {
		bw_error("saved state is binary: send it to a file or a pipe");
		return BW_EXIT_ERROR;
	}
	if (arguments.interval)
		return bw_save_every(arguments.interval) ? BW_EXIT_ERROR : 0;
	return (arguments.unattended ? bw_save_auto() : bw_save(arguments.path)) ? BW_EXIT_ERROR : 0;
}
