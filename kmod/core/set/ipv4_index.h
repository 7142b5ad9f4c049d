/* SPDX-License-Identifier: GPL-2.0-only */
/* The IPv4 addresses of all lists together: the one structure that a miss consults. */
#ifndef BLOOMWALL_CORE_SET_IPV4_INDEX_H
#define BLOOMWALL_CORE_SET_IPV4_INDEX_H

#include "core/set/ipv4_set.h"
#include "core/set/merged.h"

/*
 * One bit for each block of 2^shift addresses, clear if none of them is listed. Where nearly all
 * entries are single addresses, each also sets the bit of that word which its lowest five bits
 * name. That halves what gets past, and second_shift is then 0, and otherwise shift.
 */
struct bw_ipv4_summary {
	u32 *words;
	unsigned int shift, second_shift;
};

struct bw_ipv4_index {
	struct bw_ipv4_summary summary;
	struct bw_merged merged;
};

/*
 * sets goes by slot, with NULL where there is none, and holds at least one. They must outlive
 * the index. NULL means no memory.
 */
struct bw_ipv4_index *bw_ipv4_index_build(const struct bw_ipv4_set *const sets[]);

/* NULL is ignored. */
void bw_ipv4_index_free(struct bw_ipv4_index *index);

/* Without the sets. */
size_t bw_ipv4_index_bytes(const struct bw_ipv4_index *index);

static __always_inline bool bw_ipv4_summary_has(const struct bw_ipv4_summary *summary, u32 address)
{
	u32 block = address >> summary->shift, word = summary->words[block / 32];

	return word >> block % 32 & word >> (address >> summary->second_shift) % 32 & 1;
}

/* Whether any of the sets holds the address. */
static inline bool bw_ipv4_index_has(const struct bw_ipv4_index *index, u32 address)
{
	return unlikely(bw_ipv4_summary_has(&index->summary, address)) &&
	       bw_ipv4_has(index->merged.all, address);
}

/* After a hit: adds every slot whose set holds the address, and perhaps others. */
void bw_ipv4_index_lists(const struct bw_ipv4_index *index, u32 address, struct bw_slots *slots);

#endif
