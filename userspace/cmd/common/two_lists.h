/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that make one list from two have in common. */
#ifndef BLOOMWALL_CMD_COMMON_TWO_LISTS_H
#define BLOOMWALL_CMD_COMMON_TWO_LISTS_H

#include "cmd/common/args.h"
#include "read/read.h"
#include "set/set.h"

struct bw_binary {
	struct bw_read_options read;
	bool json;
	char *paths[2];
	struct bw_set *a, *b, *result;
	struct bw_summary summaries[2];
};

/* The operands A and B, and the shared flags. Its input is a struct bw_binary of zeros. */
extern const struct argp bw_binary_argp;

int bw_binary_read(struct bw_binary *binary);
int bw_binary_run(struct bw_binary *binary, int (*compute)(struct bw_binary *binary));

#endif
