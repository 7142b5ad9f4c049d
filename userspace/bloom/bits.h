/* SPDX-License-Identifier: GPL-2.0-only */
/* The bits of a filter while it is being built. Every failure is reported here. */
#ifndef BLOOMWALL_BLOOM_BITS_H
#define BLOOMWALL_BLOOM_BITS_H

#include "core/set/bloom.h"
#include "entry/records.h"

/* All zero is none. */
struct bw_bits {
	struct bw_geometry geometry;
	u8 *bytes;
	size_t given_back;
};

int bw_bits_open(struct bw_bits *bits, u64 capacity, double rate);
void bw_bits_close(struct bw_bits *bits);

/* Returns how many of them were not there yet. Any number of threads may do this at once. */
size_t bw_bits_add(struct bw_bits *bits, const u64 *hashes, size_t count);

/* The section FILTER_BITS, after which they are gone. */
int bw_bits_emit(struct bw_bits *bits, bw_records_fn *each, void *context);

#endif
