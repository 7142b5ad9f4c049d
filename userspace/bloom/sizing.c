// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping a key's bits in one cache line makes lookups fast, but lines fill unevenly, and the
 * fullest give most of the false matches. So the rate is summed over the Poisson distribution of
 * keys per block. At low rates that costs too many bits, and a key is spread over more blocks.
 */
#include <math.h>

#include "bloom/sizing.h"

/* If a filter is this much larger than a classic one, each key gets another cache line. */
#define MOST_OVERHEAD 1.16

/* Beyond this, every bit of a block is set, as far as a double can tell. */
#define MOST_KEYS_PER_BLOCK 20000

long double bw_textbook_bits(u64 keys, double rate)
{
	return keys * -logl(rate) / (M_LN2l * M_LN2l);
}

/* The mean of (share of bits set)^bits, to second order, after that many keys. */
static double block_rate(double keys, int bits)
{
	const double size = BW_BLOCK_BITS;
	double clear = pow(1 - 1 / size, keys * bits), both_clear = pow(1 - 2 / size, keys * bits);
	double variance = clear / size + (1 - 1 / size) * both_clear - clear * clear;
	double set = 1 - clear;

	return pow(set, bits) * (1 + bits * (bits - 1) / 2.0 * variance / (set * set));
}

/* No filter can tell apart two keys with one hash. A hash may collide at each step of its chain. */
static double collision_rate(double keys)
{
	return 4 * keys / 0x1p64;
}

double bw_filter_rate(const struct bw_geometry *geometry, double keys)
{
	double mean = keys * geometry->blocks_per_key / geometry->blocks;
	double reach = 7 * sqrt(mean) + 10, sum = 0, chance;
	int load;

	if (!keys || mean > MOST_KEYS_PER_BLOCK)
		return keys > 0;
	load = fmax(1, mean - reach);
	chance = exp(load * log(mean) - mean - lgamma(load + 1));
	for (; load < mean + reach; load++) {
		sum += chance * block_rate(load, geometry->bits_per_block);
		chance *= mean / (load + 1);
	}
	return fmin(1, pow(sum, geometry->blocks_per_key) + collision_rate(keys));
}

/*
 * The margin is 5% in bits, which makes 0.79 of 1e-2 and 0.5 of 1e-6. A filter of few blocks gets
 * more, since its own rate strays further from the expected one.
 */
static bool suffices(const struct bw_geometry *geometry, u64 keys, double rate)
{
	double aim = pow(rate, 1.05);
	double luck = 1 + (1 - aim) * -log10(rate) / sqrt(geometry->blocks);

	return bw_filter_rate(geometry, keys) * luck <= aim;
}

/* Searches down from a number of blocks that is enough, to the smallest such number. */
static void shrink(struct bw_geometry *geometry, u64 keys, double rate)
{
	u64 low = bw_textbook_bits(keys, rate) / BW_BLOCK_BITS, high = geometry->blocks;

	while (low + 1 < high) {
		geometry->blocks = low + (high - low) / 2;
		if (suffices(geometry, keys, rate))
			high = geometry->blocks;
		else
			low = geometry->blocks;
	}
	geometry->blocks = high;
}

bool bw_filter_plan(u64 keys, double rate, struct bw_geometry *best)
{
	double textbook = bw_textbook_bits(keys, rate) / BW_BLOCK_BITS;
	u64 most = fmin(4 * textbook + 64, BLOOMWALL_FILTER_MAX_BLOCKS);

	best->blocks = 0;
	for (int blocks = 1; blocks <= BLOOMWALL_FILTER_MAX_PER_KEY; blocks++) {
		int bits = fmin(ceil(-log2(rate) / blocks) + 1, BLOOMWALL_FILTER_MAX_PER_BLOCK);

		for (int fewer = min(bits - 1, 2); fewer >= 0; fewer--) {
			struct bw_geometry next = { most, blocks, bits - fewer };

			if (most && suffices(&next, keys, rate)) {
				shrink(&next, keys, rate);
				*best = next;
				most = next.blocks - 1;
			}
		}
		if (best->blocks && best->blocks <= textbook * MOST_OVERHEAD + 2)
			break;
	}
	return best->blocks;
}
