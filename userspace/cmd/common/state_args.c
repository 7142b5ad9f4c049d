// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/state_args.h"

/**
 * bw_state_parse_option() - the argp parser that save and restore share
 * @key: from argp
 * @arg: from argp
 * @state: its input is a &struct bw_state_arguments
 *
 * Return: 0 or %ARGP_ERR_UNKNOWN.
 */
error_t bw_state_parse_option(int key, char *arg, struct argp_state *state)
{
	struct bw_state_arguments *arguments = state->input;

	switch (key) {
	case BW_OPTION_UNATTENDED:
		arguments->unattended = true;
		return 0;
	case BW_OPTION_EVERY:
		if (!bw_parse_duration(arg, &arguments->interval) || !arguments->interval)
			argp_error(state, "--every takes a time such as 30s or 5m");
		return 0;
	case ARGP_KEY_ARG:
		if (arguments->path)
			argp_error(state, "give at most one FILE; it holds every list");
		arguments->path = arg;
		return 0;
	case ARGP_KEY_END:
		if (arguments->unattended && arguments->path)
			argp_error(state, "--auto and --boot use the default directory; do not give a FILE");
		if (arguments->interval && !arguments->unattended)
			argp_error(state, "--every needs --auto");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}
