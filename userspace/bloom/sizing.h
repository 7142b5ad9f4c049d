/* SPDX-License-Identifier: GPL-2.0-only */
/* How large the filter of an approximate list must be. */
#ifndef BLOOMWALL_BLOOM_SIZING_H
#define BLOOMWALL_BLOOM_SIZING_H

#include "core/set/bloom.h"

/* Returns the number of bits that a classic Bloom filter needs, before rounding up. */
long double bw_textbook_bits(u64 keys, double rate);

/* Returns the false positive rate of a filter that contains that many distinct keys. */
double bw_filter_rate(const struct bw_geometry *geometry, double keys);

/**
 * bw_filter_plan() - choose the size and shape of the filter that --approximate builds
 * @keys: the number of entries
 * @rate: the highest acceptable false positive rate
 * @geometry: receives the result
 *
 * Return: false, with no message, if no filter can reach that rate.
 */
bool bw_filter_plan(u64 keys, double rate, struct bw_geometry *geometry);

static inline u64 bw_filter_bytes(const struct bw_geometry *geometry)
{
	return geometry->blocks * BLOOMWALL_FILTER_BLOCK;
}

static inline unsigned int bw_filter_hashes(const struct bw_geometry *geometry)
{
	return geometry->blocks_per_key * geometry->bits_per_block;
}

#endif
