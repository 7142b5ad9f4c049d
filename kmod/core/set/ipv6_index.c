// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv6_index.h"
#include "core/util/mem.h"

/**
 * bw_ipv6_index_build() - build the shared index of IPv6 addresses
 * @sets: the lists' sets, indexed by slot, with NULL where there is none. There must be at least
 *   one, and they must outlive the index.
 *
 * Return: the index, or NULL if there is no memory.
 */
struct bw_ipv6_index *bw_ipv6_index_build(const struct bw_ipv6_set *const sets[])
{
	struct bw_ipv6_index *index = bw_alloc(sizeof(*index));

	if (index && !bw_merged_init(&index->merged, BW_IPV6, (const void *const *)sets))
		return index;
	bw_ipv6_index_free(index);
	return NULL;
}

/**
 * bw_ipv6_index_free() - free an IPv6 index
 * @index: the index, or NULL
 */
void bw_ipv6_index_free(struct bw_ipv6_index *index)
{
	if (!index)
		return;
	bw_merged_destroy(&index->merged);
	bw_free(index, sizeof(*index));
}

/**
 * bw_ipv6_index_bytes() - calculate the memory that an IPv6 index uses
 * @index: the index
 *
 * Return: the number of bytes, without the lists' sets.
 */
size_t bw_ipv6_index_bytes(const struct bw_ipv6_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_merged_bytes(&index->merged);
}
