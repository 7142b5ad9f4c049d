/* SPDX-License-Identifier: GPL-2.0-only */
/* The bound on the whole process's resident memory, past which sets go to temporary files. */
#ifndef BLOOMWALL_SET_MEMORY_H
#define BLOOMWALL_SET_MEMORY_H

#include <argp.h>

#include "core/shim.h"

/* --memory SIZE, which takes no input. Without it, the bound is 1 GiB. */
extern const struct argp bw_memory_argp;

void bw_memory_set_bound(u64 bytes);

#endif
