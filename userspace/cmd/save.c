// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common/state_args.h"
#include "state/state.h"

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ .name = "auto", .key = BW_OPTION_UNATTENDED,
		  .doc = "For shutdown and timers: never lose saved lists that were not restored, and do nothing if the module is not loaded" },
		{ .name = "every", .key = BW_OPTION_EVERY, .arg = "TIME",
		  .doc = "With --auto: keep running, save any changes this often, and save once more when stopped" },
		{}
	},
	.parser = bw_state_parse_option,
	.args_doc = "[FILE]",
	.doc = "Write every list to disk, with its settings, added entries and timeouts. What was saved before is replaced whole or not at all, and what has not changed is not written again. FILE may be a directory, as the default is: " BW_STATE_DIRECTORY ". Other network namespaces have directories of their own.\vExamples:\n"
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
