/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for tables. The module (in lists/mem.c) and the tool each implement these functions. */
#ifndef BLOOMWALL_CORE_UTIL_MEM_H
#define BLOOMWALL_CORE_UTIL_MEM_H

#include "core/util/shim.h"

void *bw_alloc(size_t size);

void bw_free(void *memory, size_t size);

size_t bw_footprint(size_t size);

bool bw_fits(u64 bytes);

#endif
