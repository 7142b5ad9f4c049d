/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for tables. The module and the tool each supply these. */
#ifndef BLOOMWALL_CORE_UTIL_MEM_H
#define BLOOMWALL_CORE_UTIL_MEM_H

#include "core/util/shim.h"

/*
 * Zeroed memory, aligned to a cache line if size is a multiple of one, on large pages where
 * there are any. It may sleep. Rather than squeeze the machine, it returns NULL.
 */
void *bw_alloc(size_t size);

/* size is what bw_alloc() was given. NULL is ignored. */
void bw_free(void *memory, size_t size);

/* What bw_alloc(size) really takes. */
size_t bw_footprint(size_t size);

/* Whether that much more could be had now, so that a long load can be refused at its start. */
bool bw_fits(u64 bytes);

#endif
