/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of `save` and `restore`: a FILE, or the flags that the services pass. */
#ifndef BLOOMWALL_CMD_COMMON_STATE_ARGS_H
#define BLOOMWALL_CMD_COMMON_STATE_ARGS_H

#include "cmd/common/args.h"
#include "util/util.h"

#define BW_OPTION_UNATTENDED 256
#define BW_OPTION_EVERY 257

struct bw_state_arguments {
	const char *path;
	bool unattended;
	u64 interval;		/* milliseconds, or 0 to save once */
};

error_t bw_state_parse_option(int key, char *arg, struct argp_state *state);

#endif
