/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of `save` and `restore`: a FILE, or the flag that the service passes. */
#ifndef BLOOMWALL_STORE_STATE_COMMAND_H
#define BLOOMWALL_STORE_STATE_COMMAND_H

#include "cli/cli.h"

#define BW_OPTION_UNATTENDED 256

struct bw_state_arguments {
	const char *path;
	bool unattended;
};

error_t bw_state_parse_option(int key, char *arg, struct argp_state *state);

#endif
