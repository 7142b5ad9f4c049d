/* SPDX-License-Identifier: GPL-2.0-only */
/* The IPv6 addresses of all lists together: the one structure that a miss consults. */
#ifndef BLOOMWALL_CORE_SET_IPV6_INDEX_H
#define BLOOMWALL_CORE_SET_IPV6_INDEX_H

#include "core/set/ipv6_set.h"
#include "core/set/merged.h"

struct bw_ipv6_index {
	struct bw_merged merged;
};

/*
 * sets goes by slot, with NULL where there is none, and holds at least one. They must outlive
 * the index. NULL means no memory.
 */
struct bw_ipv6_index *bw_ipv6_index_build(const struct bw_ipv6_set *const sets[]);

/* NULL is ignored. */
void bw_ipv6_index_free(struct bw_ipv6_index *index);

/* Without the sets. */
size_t bw_ipv6_index_bytes(const struct bw_ipv6_index *index);

/* Whether any of the sets holds the address. */
static inline bool bw_ipv6_index_has(const struct bw_ipv6_index *index, struct bw_ip6 address)
{
	return bw_ipv6_has(index->merged.all, address);
}

/* After a hit: adds every slot whose set holds the address, and perhaps others. */
void bw_ipv6_index_lists(const struct bw_ipv6_index *index, struct bw_ip6 address,
			 struct bw_slots *slots);

#endif
