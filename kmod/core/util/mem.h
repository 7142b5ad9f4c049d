/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory for tables. The module and the tool each supply these. */
#ifndef BLOOMWALL_CORE_UTIL_MEM_H
#define BLOOMWALL_CORE_UTIL_MEM_H

#include "core/util/shim.h"

void *bw_alloc(size_t size);

void bw_free(void *memory, size_t size);

size_t bw_footprint(size_t size);

bool bw_fits(u64 bytes);

#endif
