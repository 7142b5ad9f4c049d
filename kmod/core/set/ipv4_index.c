// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv4_index.h"
#include "core/util/mem.h"

/*
 * The summary has this many bits for each range, rounded up to a power of two. A small summary can
 * afford more bits, and filters out at least 49 of 50 unlisted addresses. A large one filters out
 * at least 6 of 7.
 */
#define SMALL_BITS_PER_RANGE 48
#define LARGE_BITS_PER_RANGE 6
#define MIN_SUMMARY_BITS BIT(12)
#define SMALL_SUMMARY_BITS BIT(22)
#define MAX_SUMMARY_BITS BIT(28)

static size_t summary_size(const struct bw_ipv4_index *index)
{
	return BIT_ULL(32 - index->summary.shift) / 8;
}

static unsigned int summary_shift(u64 ranges)
{
	u64 bits = min_t(u64, ranges * SMALL_BITS_PER_RANGE, SMALL_SUMMARY_BITS);

	bits = max(bits, min_t(u64, ranges * LARGE_BITS_PER_RANGE, MAX_SUMMARY_BITS));
	return 32 - fls64(max_t(u64, bits, MIN_SUMMARY_BITS) - 1);
}

static void set_bits_between(u32 *words, u32 first, u32 last)
{
	u32 mask = U32_MAX << first % 32;

	for (u32 word = first / 32; word < last / 32; word++) {
		words[word] |= mask;
		mask = U32_MAX;
	}
	words[last / 32] |= mask & (U32_MAX >> (31 - last % 32));
}

static void summarise_piece(struct bw_ipv4_summary *summary, struct bw_range4 piece)
{
	u32 first = piece.first >> summary->shift, last = piece.last >> summary->shift;

	if (summary->second_shift)
		set_bits_between(summary->words, first, last);
	else if (piece.first == piece.last)
		summary->words[first / 32] |= BIT(first % 32) | BIT(piece.first % 32);
	else
		set_bits_between(summary->words, first & ~31, last | 31);
}

/* A single address takes one position in the set, and a longer range takes more. */
static bool is_mostly_single(const struct bw_ipv4_set *set)
{
	return bw_ipv4_positions(set) <= (u64)bw_ipv4_ranges(set) * 33 / 32;
}

static int summarise(struct bw_ipv4_index *index)
{
	struct bw_ipv4_walk walk = { .set = index->merged.all };
	struct bw_ipv4_summary *summary = &index->summary;
	struct bw_range4 piece;

	summary->shift = summary_shift(bw_ipv4_ranges(index->merged.all));
	summary->second_shift = is_mostly_single(index->merged.all) ? 0 : summary->shift;
	summary->words = bw_alloc(summary_size(index));
	if (!summary->words)
		return -ENOMEM;
	for (u32 steps = 1; bw_ipv4_step(&walk, &piece); steps++) {
		summarise_piece(summary, piece);
		if (!(steps % 4096))
			cond_resched();
	}
	return 0;
}

/**
 * bw_ipv4_index_build() - build the shared index of IPv4 addresses
 * @sets: the lists' sets, indexed by slot, with NULL where there is none. There must be at least
 *   one, and they must outlive the index.
 *
 * Return: the index, or NULL if there is no memory.
 */
struct bw_ipv4_index *bw_ipv4_index_build(const struct bw_ipv4_set *const sets[])
{
	struct bw_ipv4_index *index = bw_alloc(sizeof(*index));

	if (index && !bw_merged_init(&index->merged, BW_IPV4, (const void *const *)sets) &&
	    !summarise(index))
		return index;
	bw_ipv4_index_free(index);
	return NULL;
}

/**
 * bw_ipv4_index_free() - free an IPv4 index
 * @index: the index, or NULL
 */
void bw_ipv4_index_free(struct bw_ipv4_index *index)
{
	if (!index)
		return;
	bw_free(index->summary.words, summary_size(index));
	bw_merged_destroy(&index->merged);
	bw_free(index, sizeof(*index));
}

/**
 * bw_ipv4_index_bytes() - calculate the memory that an IPv4 index uses
 * @index: the index
 *
 * Return: the number of bytes, without the lists' sets.
 */
size_t bw_ipv4_index_bytes(const struct bw_ipv4_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_footprint(summary_size(index)) +
	       bw_merged_bytes(&index->merged);
}
