// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv6_index.h"
#include "core/util/mem.h"

struct bw_ipv6_index *bw_ipv6_index_build(const struct bw_ipv6_set *const sets[])
{
	struct bw_ipv6_index *index = bw_alloc(sizeof(*index));

	if (index && !bw_merged_init(&index->merged, BW_IPV6, (const void *const *)sets))
		return index;
	bw_ipv6_index_free(index);
	return NULL;
}

void bw_ipv6_index_free(struct bw_ipv6_index *index)
{
	if (!index)
		return;
	bw_merged_destroy(&index->merged);
	bw_free(index, sizeof(*index));
}

size_t bw_ipv6_index_bytes(const struct bw_ipv6_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_merged_bytes(&index->merged);
}

void bw_ipv6_index_lists(const struct bw_ipv6_index *index, struct bw_ip6 address,
			 struct bw_slots *slots)
{
	bw_merged_lists(&index->merged, address, slots);
}
