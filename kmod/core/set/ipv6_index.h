/* SPDX-License-Identifier: GPL-2.0-only */
/* The IPv6 addresses of all lists together. An unlisted address is looked up only here. */
#ifndef BLOOMWALL_CORE_SET_IPV6_INDEX_H
#define BLOOMWALL_CORE_SET_IPV6_INDEX_H

#include "core/set/ipv6_set.h"
#include "core/set/merged.h"

struct bw_ipv6_index {
	struct bw_merged merged;
};

struct bw_ipv6_index *bw_ipv6_index_build(const struct bw_ipv6_set *const sets[]);

void bw_ipv6_index_free(struct bw_ipv6_index *index);

size_t bw_ipv6_index_bytes(const struct bw_ipv6_index *index);

/**
 * bw_ipv6_index_has() - look up an address in an IPv6 index
 * @index: the index
 * @address: the address, in host order
 *
 * Return: true if any of the sets contains the address.
 */
static inline bool bw_ipv6_index_has(const struct bw_ipv6_index *index, struct bw_ip6 address)
{
	return bw_ipv6_has(index->merged.all, address);
}

void bw_ipv6_index_lists(const struct bw_ipv6_index *index, struct bw_ip6 address,
			 struct bw_slots *slots);

#endif
