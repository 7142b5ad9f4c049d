/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The addresses that no feed may block. "bloomwall load" excludes them, and inverted lists exempt
 * them.
 */
#ifndef BLOOMWALL_CORE_UTIL_LOCAL_H
#define BLOOMWALL_CORE_UTIL_LOCAL_H

#include "core/util/entry.h"

#define BW_LOCAL4_COUNT 10
#define BW_LOCAL6_COUNT 6

/* Both tables are in ascending order. */
extern const struct bw_range4 bw_local4[BW_LOCAL4_COUNT];
extern const struct bw_range6 bw_local6[BW_LOCAL6_COUNT];

bool bw_is_local4(u32 address);
bool bw_is_local6(struct bw_ip6 address);

#endif
