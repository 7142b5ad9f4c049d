/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLOOMWALL_CORE_UTIL_COUNTS_H
#define BLOOMWALL_CORE_UTIL_COUNTS_H

#include "core/util/entry.h"

void bw_counts_add(struct bloomwall_counts *counts, const struct bw_entry *entry, s64 sign);

#endif
