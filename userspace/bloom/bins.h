/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * In a filter of gigabytes, the page table walk to a block takes four times as long as the rest of
 * adding a key. So each thread sorts its hashes into bins, one for each part of the filter, and
 * adds a bin when it is full.
 */
#ifndef BLOOMWALL_BLOOM_BINS_H
#define BLOOMWALL_BLOOM_BINS_H

#include "bloom/bits.h"

#define BW_BINS 1024

/* Starts zeroed. */
struct bw_bins {
	u64 *hashes;
	size_t room;	/* hashes that each bin can store */
	u32 counts[BW_BINS];
};

/* Prepares the bins of one thread. It does nothing for a small filter, or if memory is short. */
void bw_bins_open(struct bw_bins *bins, const struct bw_bits *bits, unsigned int nr_threads);
void bw_bins_close(struct bw_bins *bins);

/* Both return how many of the hashes that they added to the bits were new. */
size_t bw_bins_add(struct bw_bins *bins, struct bw_bits *bits, const u64 *hashes, size_t count);
size_t bw_bins_drain(struct bw_bins *bins, struct bw_bits *bits);

#endif
