// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "bloom/bits.h"
#include "bloom/sizing.h"
#include "util/available.h"
#include "util/util.h"

/*
 * The number of keys whose blocks are being prefetched. Nearly every block misses the cache and the
 * TLB. That costs far more than setting bits atomically, so the threads share no lock.
 */
#define AHEAD 24

#define RUN (32 << 10)
#define LARGE_PAGE (2 << 20)
#define AMPLE (256 << 20)

int bw_bits_open(struct bw_bits *bits, u64 capacity, double rate)
{
	void *bytes = MAP_FAILED;
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	u64 size, available;

	if (!bw_filter_plan(capacity, rate, &bits->geometry))
		return bw_error("no filter can store %s entries with a false positive rate of %g; %s",
				bw_count_text(capacity).text, rate,
				"use a higher rate, or remove --approximate");
	size = bw_filter_bytes(&bits->geometry);
	available = bw_memory_available();
	/* Untouched pages count as available, so the same memory could be claimed twice. */
	if (available < size + AMPLE)
		flags |= MAP_POPULATE;
	if (size == (size_t)size && size <= available)
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
	if (bytes == MAP_FAILED)
		return bw_error("a filter for %s entries at a rate of %g takes %s, %s",
				bw_count_text(capacity).text, rate, bw_size_text(size).text,
				"which is more memory than is available; use a higher rate, and see \"bloomwall size\"");
	madvise(bytes, size, MADV_HUGEPAGE);
	bits->bytes = bytes;
	return 0;
}

void bw_bits_close(struct bw_bits *bits)
{
	if (bits->bytes)
		munmap(bits->bytes + bits->given_back,
		       bw_filter_bytes(&bits->geometry) - bits->given_back);
	bits->bytes = NULL;
}

static __always_inline u8 *block_of(const struct bw_bits *bits, u64 hash)
{
	return bits->bytes + bw_bloom_block(&bits->geometry, hash) * BLOOMWALL_FILTER_BLOCK;
}

static __always_inline void fetch(const struct bw_bits *bits, u64 hash)
{
	for (unsigned int i = 0; i < bits->geometry.blocks_per_key; i++) {
		__builtin_prefetch(block_of(bits, hash), 1);
		hash = bw_bloom_next_hash(hash);
	}
}

static __always_inline bool set(const struct bw_bits *bits, u64 hash)
{
	unsigned int missing = 0;

	for (unsigned int i = 0; i < bits->geometry.blocks_per_key; i++) {
		u8 *block = block_of(bits, hash);
		u64 state = hash;

		for (unsigned int j = 0; j < bits->geometry.bits_per_block; j++) {
			unsigned int bit = bw_bloom_next_bit(&state), mask = 1 << bit % 8;

			missing |= ~__atomic_load_n(&block[bit / 8], __ATOMIC_RELAXED) & mask;
			__atomic_fetch_or(&block[bit / 8], mask, __ATOMIC_RELAXED);
		}
		hash = bw_bloom_next_hash(hash);
	}
	return missing;
}

size_t bw_bits_add(struct bw_bits *shared, const u64 *hashes, size_t count)
{
	/* A local copy, so that the compiler knows that the stores below do not change it. */
	const struct bw_bits bits = *shared;
	size_t fresh = 0;

	for (size_t i = 0; i < count + AHEAD; i++) {
		if (i < count)
			fetch(&bits, hashes[i]);
		if (i >= AHEAD)
			fresh += set(&bits, hashes[i - AHEAD]);
	}
	return fresh;
}

int bw_bits_emit(struct bw_bits *bits, bw_records_fn *each, void *context)
{
	size_t size = bw_filter_bytes(&bits->geometry);
	int result = 0;

	for (size_t at = 0; at < size && !result; at += RUN) {
		if (at - bits->given_back == LARGE_PAGE) {
			munmap(bits->bytes + bits->given_back, LARGE_PAGE);
			bits->given_back = at;
			bw_progress("writing the filter", at, size);
		}
		result = each(context, BLOOMWALL_SECTION_FILTER_BITS, bits->bytes + at,
			      min_t(size_t, RUN, size - at));
	}
	bw_progress_end();
	bw_bits_close(bits);
	return result;
}
