/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * In a filter of gigabytes, walking the page tables to a block takes four times as long as all else
 * that adding a key does. So a thread sorts its hashes into bins, each for one stretch of the
 * filter, and adds a bin when it is full.
 */
#ifndef BLOOMWALL_BLOOM_BINS_H
#define BLOOMWALL_BLOOM_BINS_H

#include "bloom/bits.h"

#define BW_BINS 1024

/* Starts zeroed. */
struct bw_bins {
	u64 *hashes;
	size_t room;	/* of each */
	u32 counts[BW_BINS];
};

/* For one of that many threads. It does nothing for a small filter, or when memory is short. */
void bw_bins_open(struct bw_bins *bins, const struct bw_bits *bits, unsigned int nr_threads);
void bw_bins_close(struct bw_bins *bins);

/* Both return how many of the hashes that reached the bits were not there yet. */
size_t bw_bins_add(struct bw_bins *bins, struct bw_bits *bits, const u64 *hashes, size_t count);
size_t bw_bins_drain(struct bw_bins *bins, struct bw_bits *bits);

#endif
