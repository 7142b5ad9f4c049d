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
 * bw_ipv6_index_groups() - look up an address in an IPv6 index
 * @index: the index
 * @address: the address, in host order
 *
 * Return: 0 if no set contains the address, and otherwise the result of bw_merged_groups().
 */
static inline u32 bw_ipv6_index_groups(const struct bw_ipv6_index *index, struct bw_ip6 address)
{
	return bw_merged_groups(&index->merged, bw_ipv6_find(index->merged.all, address));
}

#endif
