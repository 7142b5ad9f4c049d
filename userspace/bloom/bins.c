// SPDX-License-Identifier: GPL-2.0-only
#include "bloom/bins.h"
#include "bloom/sizing.h"
#include "core/util/mem.h"

/* The bins of all threads together use this fraction of the size of the filter. */
#define SHARE 64

#define LEAST_ROOM 256
#define CACHE_LINE_HASHES 8

static size_t size_of(const struct bw_bins *bins)
{
	return BW_BINS * bins->room * sizeof(u64);
}

void bw_bins_open(struct bw_bins *bins, const struct bw_bits *bits, unsigned int nr_threads)
{
	u64 room = bw_filter_bytes(&bits->geometry) / SHARE / nr_threads / BW_BINS / sizeof(u64);

	if (bins->room || room < LEAST_ROOM)
		return;
	/* An odd number of lines, or the bins' ends would all compete for one set of the cache. */
	bins->room = (room / CACHE_LINE_HASHES | 1) * CACHE_LINE_HASHES;
	bins->hashes = bw_fits(size_of(bins)) ? bw_alloc(size_of(bins)) : NULL;
}

void bw_bins_close(struct bw_bins *bins)
{
	bw_free(bins->hashes, size_of(bins));
	bins->hashes = NULL;
}

static size_t pour(struct bw_bins *bins, struct bw_bits *bits, size_t bin)
{
	size_t count = bins->counts[bin];

	bins->counts[bin] = 0;
	return bw_bits_add(bits, bins->hashes + bin * bins->room, count);
}

size_t bw_bins_add(struct bw_bins *bins, struct bw_bits *bits, const u64 *hashes, size_t count)
{
	size_t fresh = 0;

	if (!bins->hashes)
		return bw_bits_add(bits, hashes, count);
	for (size_t i = 0; i < count; i++) {
		size_t bin = mul_u64_u64_shr(hashes[i], BW_BINS, 64);
		u64 *slot = bins->hashes + bin * bins->room + bins->counts[bin]++;

		*slot = hashes[i];
		__builtin_prefetch(slot + CACHE_LINE_HASHES, 1);
		if (bins->counts[bin] == bins->room)
			fresh += pour(bins, bits, bin);
	}
	return fresh;
}

size_t bw_bins_drain(struct bw_bins *bins, struct bw_bits *bits)
{
	size_t fresh = 0;

	for (size_t bin = 0; bins->hashes && bin < BW_BINS; bin++)
		fresh += pour(bins, bits, bin);
	bw_bins_close(bins);
	return fresh;
}
