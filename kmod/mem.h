/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLOOMWALL_MEM_H
#define BLOOMWALL_MEM_H

#include "core/mem.h"

/* Warns if anything from bw_alloc() was never freed. */
void bw_mem_exit(void);

#endif
