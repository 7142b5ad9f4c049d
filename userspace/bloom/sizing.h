/* SPDX-License-Identifier: GPL-2.0-only */
/* How large the filter of an approximate list must be. */
#ifndef BLOOMWALL_BLOOM_SIZING_H
#define BLOOMWALL_BLOOM_SIZING_H

#include "core/set/bloom.h"

/* What the textbook's filter needs, before rounding up. */
long double bw_textbook_bits(u64 keys, double rate);

/* The chance that a lookup matches wrongly once the filter holds that many distinct keys. */
double bw_filter_rate(const struct bw_geometry *geometry, double keys);

/* The filter that --approximate builds. False, without a message, if none reaches that rate. */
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
