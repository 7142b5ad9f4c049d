/* SPDX-License-Identifier: GPL-2.0-only */
/* A range of either family as 128-bit numbers, so that one piece of code serves both. */
#ifndef BLOOMWALL_ENTRY_RANGE_H
#define BLOOMWALL_ENTRY_RANGE_H

#include "core/util/entry.h"

static inline struct bw_range6 bw_range_of(const struct bw_entry *entry)
{
	if (entry->kind == BW_IPV6)
		return entry->v6;
	return (struct bw_range6){ { 0, entry->v4.first }, { 0, entry->v4.last } };
}

/* The entry keeps its kind. */
static inline void bw_range_put(struct bw_entry *entry, struct bw_ip6 first, struct bw_ip6 last)
{
	if (entry->kind == BW_IPV6)
		entry->v6 = (struct bw_range6){ first, last };
	else
		entry->v4 = (struct bw_range4){ first.lo, last.lo };
}

#endif
