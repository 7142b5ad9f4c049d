/* SPDX-License-Identifier: GPL-2.0-only */
/* The bits of a filter while it is being built. Every error is reported here. */
#ifndef BLOOMWALL_BLOOM_BITS_H
#define BLOOMWALL_BLOOM_BITS_H

#include "core/set/bloom.h"
#include "entry/records.h"

/* All zeros means that there is no filter. */
struct bw_bits {
	struct bw_geometry geometry;
	u8 *bytes;
	size_t given_back;
};

/**
 * bw_bits_open() - allocate an empty filter
 * @bits: receives it. Release it with bw_bits_close().
 * @capacity: the number of entries
 * @rate: the false positive rate with that many entries
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_bits_open(struct bw_bits *bits, u64 capacity, double rate);

void bw_bits_close(struct bw_bits *bits);

/**
 * bw_bits_add() - set the bits of some hashes. Several threads may call this at the same time.
 * @bits: the filter
 * @hashes: the hashes
 * @count: their number
 *
 * Return: how many of them set a new bit.
 */
size_t bw_bits_add(struct bw_bits *bits, const u64 *hashes, size_t count);

/* Passes on the section FILTER_BITS, and frees the bits. */
int bw_bits_emit(struct bw_bits *bits, bw_records_fn *each, void *context);

#endif
