// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "bloom/rates.h"
#include "bloom/sizing.h"

/* A request has many paths above it, but only one query. */
static unsigned int tail_lookups(u64 tails)
{
	return hweight32((u32)tails) + !!(tails >> BLOOMWALL_MAX_URL_SEGMENTS);
}

/* The most lookups for one request. Its host is an address, or a name with one exact depth. */
static unsigned int most_lookups(const struct bw_bloom *bloom)
{
	const struct bw_shapes *shapes = &bloom->shapes;
	const unsigned int deepest = (BLOOMWALL_MAX_NAME + 1) / 2;
	unsigned int address = (shapes->names & 1) + tail_lookups(shapes->urls[0]);
	unsigned int name = hweight64(shapes->names >> 1) + !!shapes->exact;

	/* The last bit stands for every depth from there on. */
	if (shapes->names >> 63)
		name += deepest - 63;
	for (unsigned int depth = 1; depth < ARRAY_SIZE(shapes->urls); depth++)
		name += tail_lookups(shapes->urls[depth]);
	return max(name, address) + !!bloom->flags;
}

bool bw_filter_rates(const void *header, size_t len, struct bw_filter_rates *rates)
{
	struct bw_bloom bloom;

	if (bw_bloom_read(&bloom, header, len))
		return false;
	rates->capacity = bloom.capacity;
	memcpy(&rates->asked, &bloom.rate, sizeof(rates->asked));
	/* The header is not trusted, and JSON cannot represent NaN. */
	if (!(rates->asked > 0 && rates->asked < 1))
		rates->asked = 1;
	rates->per_lookup = bw_filter_rate(&bloom.geometry,
					   (double)bloom.names + bloom.urls + bloom.ipv6_addresses);
	rates->lookups = most_lookups(&bloom);
	rates->per_request = rates->lookups ? -expm1(rates->lookups * log1p(-rates->per_lookup)) : 0;
	return true;
}

/* A key sets one bit in each word of its line. The sum is over the number of keys in that line. */
double bw_index_rate(const struct bloomwall_fill *fill)
{
	double mean = fill->bits ? (double)fill->keys * BW_BLOCK_BITS / fill->bits : 0;
	double chance = exp(-mean), sum = 0;

	for (int load = 1; load < BW_BLOCK_BITS; load++) {
		chance *= mean / load;
		sum += chance * pow(1 - pow(1 - 1 / 64.0, load), fill->hashes);
	}
	return sum;
}
