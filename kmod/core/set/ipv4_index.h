/* SPDX-License-Identifier: GPL-2.0-only */
/* The IPv4 addresses of all lists together. An unlisted address is looked up only here. */
#ifndef BLOOMWALL_CORE_SET_IPV4_INDEX_H
#define BLOOMWALL_CORE_SET_IPV4_INDEX_H

#include "core/set/ipv4_set.h"
#include "core/set/merged.h"

/*
 * The summary has one bit for each block of 2^shift addresses, which is clear if none of them is
 * listed. If nearly all entries are single addresses, each also sets a second bit in the same word,
 * which its lowest five bits select. That halves the false positives. second_shift is 0 in that
 * case, and otherwise equals shift.
 */
struct bw_ipv4_summary {
	u32 *words;
	unsigned int shift, second_shift;
};

struct bw_ipv4_index {
	struct bw_ipv4_summary summary;
	struct bw_merged merged;
};

struct bw_ipv4_index *bw_ipv4_index_build(const struct bw_ipv4_set *const sets[]);

void bw_ipv4_index_free(struct bw_ipv4_index *index);

size_t bw_ipv4_index_bytes(const struct bw_ipv4_index *index);

/**
 * bw_ipv4_summary_has() - quickly test an address against the summary
 * @summary: the summary of an index
 * @address: the address, in host order
 *
 * Return: false if the address is certainly in no set.
 */
static __always_inline bool bw_ipv4_summary_has(const struct bw_ipv4_summary *summary, u32 address)
{
	u32 block = address >> summary->shift, word = summary->words[block / 32];

	return word >> block % 32 & word >> (address >> summary->second_shift) % 32 & 1;
}

/**
 * bw_ipv4_index_groups() - look up an address in an IPv4 index
 * @index: the index
 * @address: the address, in host order
 *
 * Return: 0 if no set contains the address, and otherwise the result of bw_merged_groups().
 */
static inline u32 bw_ipv4_index_groups(const struct bw_ipv4_index *index, u32 address)
{
	if (likely(!bw_ipv4_summary_has(&index->summary, address)))
		return 0;
	return bw_merged_groups(&index->merged, bw_ipv4_find(index->merged.all, address));
}

#endif
