// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "extras/count/dense.h"
#include "set/sorter.h"
#include "util/memory.h"

#define ALL_BYTES (1 << 30)
#define CHUNK_BYTES (1 << 14)

/* Sorting takes eight bytes for each address. */
#define DENSE_THRESHOLD (CHUNK_BYTES / 8)
#define HAS_COUNTERS U16_MAX

/**
 * bw_dense_release() - free the counters
 * @dense: the counters
 */
void bw_dense_release(struct bw_dense *dense)
{
	if (dense->counters)
		munmap(dense->counters, ALL_BYTES);
}

static bool reserve(struct bw_dense *dense)
{
	void *counters = mmap(NULL, ALL_BYTES, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (counters == MAP_FAILED)
		return false;
	/* A large page would make 128 chunks resident for the sake of one. */
	madvise(counters, ALL_BYTES, MADV_NOHUGEPAGE);
	dense->counters = counters;
	return true;
}

static int allocate_chunk(struct bw_dense *dense, u32 chunk)
{
	/* Leave the sorters enough memory to work with. */
	int room = bw_sorters_make_room(min_t(u64, bw_memory_bound() / 4, 32 << 20) + CHUNK_BYTES);

	dense->full = room <= 0 || (!dense->counters && !reserve(dense));
	if (!dense->full) {
		/* Touch the pages now, so that the next check of resident memory includes them. */
		memset(dense->counters + chunk * CHUNK_BYTES, 0, CHUNK_BYTES);
		dense->arrivals[chunk] = HAS_COUNTERS;
	}
	return room < 0 ? -1 : 0;
}

/**
 * bw_dense_add() - count one occurrence of an address
 * @dense: the counters
 * @address: an IPv4 address
 *
 * Return: %BW_DENSE_COUNTED, %BW_DENSE_SATURATED if its counter is full, %BW_DENSE_SPARSE if it has
 * no counter, or -1 after reporting.
 */
int bw_dense_add(struct bw_dense *dense, u32 address)
{
	u16 *arrivals = &dense->arrivals[address >> 16];
	unsigned int shift = address % 4 * 2;

	if (*arrivals != HAS_COUNTERS) {
		if (!dense->full && ++*arrivals == DENSE_THRESHOLD &&
		    allocate_chunk(dense, address >> 16))
			return -1;
		return BW_DENSE_SPARSE;
	}
	if ((dense->counters[address / 4] >> shift & 3) == BW_DENSE_MORE)
		return BW_DENSE_SATURATED;
	dense->counters[address / 4] += 1 << shift;
	return BW_DENSE_COUNTED;
}

/**
 * bw_dense_find() - find the next address that was counted
 * @dense: the counters
 * @address: where to start; receives the address that was found
 *
 * Return: its count, or 0 if there is no such address.
 */
unsigned int bw_dense_find(const struct bw_dense *dense, u64 *address)
{
	while (dense->counters && *address <= U32_MAX) {
		u64 word;

		if (dense->arrivals[*address >> 16] != HAS_COUNTERS) {
			*address = (*address | U16_MAX) + 1;
			continue;
		}
		word = get_unaligned_le64(dense->counters + *address / 32 * 8) >> *address % 32 * 2;
		if (word) {
			*address += __ffs64(word) / 2;
			return word >> (__ffs64(word) & ~1) & 3;
		}
		*address = (*address | 31) + 1;
	}
	return 0;
}
