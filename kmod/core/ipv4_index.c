// SPDX-License-Identifier: GPL-2.0-only
#include "core/ipv4_index.h"
#include "core/mem.h"
#include "core/range_union.h"

/*
 * The summary has this many bits for each range, rounded up to a power of two. A small one can be
 * generous, and stops 49 of 50 unlisted addresses; a large one stops 6 of 7 or more.
 */
#define SMALL_BITS_PER_RANGE 48
#define LARGE_BITS_PER_RANGE 6
#define MIN_SUMMARY_BITS BIT(12)
#define SMALL_SUMMARY_BITS BIT(22)
#define MAX_SUMMARY_BITS BIT(28)

static size_t summary_size(const struct bw_ipv4_index *index)
{
	return BIT_ULL(32 - index->shift) / 8;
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

static int summarise(struct bw_ipv4_index *index)
{
	struct bw_ipv4_walk walk = { .set = index->all };
	struct bw_range4 piece;

	index->shift = summary_shift(bw_ipv4_ranges(index->all));
	index->summary = bw_alloc(summary_size(index));
	if (!index->summary)
		return -ENOMEM;
	for (u32 steps = 1; bw_ipv4_step(&walk, &piece); steps++) {
		set_bits_between(index->summary, piece.first >> index->shift,
				 piece.last >> index->shift);
		if (!(steps % 4096))
			cond_resched();
	}
	return 0;
}

static bool step_wide(void *walk, struct bw_range6 *range)
{
	struct bw_range4 piece;

	if (!bw_ipv4_step(walk, &piece))
		return false;
	*range = (struct bw_range6){ { 0, piece.first }, { 0, piece.last } };
	return true;
}

static int add_wide(void *builder, const struct bw_range6 *range)
{
	return bw_ipv4_add(builder, &(struct bw_range4){ range->first.lo, range->last.lo });
}

static struct bw_ipv4_set *unite(struct bw_ipv4_walk *walks, unsigned int count)
{
	struct bw_range_union job = { walks, sizeof(*walks), count, step_wide, add_wide,
				      bw_ipv4_begin() };

	if (job.builder && !bw_range_union(&job))
		return bw_ipv4_finish(job.builder);
	bw_ipv4_abort(job.builder);
	return NULL;
}

static void mark_owner(struct bw_ipv4_index *index, unsigned int list,
		       const struct bw_ipv4_set *set)
{
	struct bw_ipv4_walk walk = { .set = set };
	struct bw_range4 piece;

	for (u32 steps = 0; bw_ipv4_step(&walk, &piece); steps++) {
		int first = bw_ipv4_find(index->all, piece.first);
		int last = piece.last == piece.first ? first : bw_ipv4_find(index->all, piece.last);

		bw_owners_mark(&index->owners, list, first, last);
		if (!(steps % 4096))
			cond_resched();
	}
}

static int merge(struct bw_ipv4_index *index, struct bw_ipv4_walk *walks)
{
	index->merged = unite(walks, index->owners.lists);
	index->all = index->merged;
	if (!index->merged || bw_owners_make_places(&index->owners, bw_ipv4_places(index->all)))
		return -ENOMEM;
	for (unsigned int list = 0; list < index->owners.lists; list++)
		mark_owner(index, list, walks[list].set);
	return 0;
}

static int gather(struct bw_ipv4_index *index, const struct bw_ipv4_set *const sets[])
{
	struct bw_ipv4_walk *walks = bw_alloc(BLOOMWALL_MAX_LISTS * sizeof(*walks));
	int error;

	if (!walks)
		return -ENOMEM;
	for (unsigned int slot = 0; slot < BLOOMWALL_MAX_LISTS; slot++) {
		if (sets[slot]) {
			walks[index->owners.lists].set = sets[slot];
			bw_owners_join(&index->owners, slot);
		}
	}
	index->all = walks->set;
	error = index->owners.lists > 1 ? merge(index, walks) : 0;
	bw_free(walks, BLOOMWALL_MAX_LISTS * sizeof(*walks));
	return error;
}

struct bw_ipv4_index *bw_ipv4_index_build(const struct bw_ipv4_set *const sets[])
{
	struct bw_ipv4_index *index = bw_alloc(sizeof(*index));

	if (index && !gather(index, sets) && !summarise(index))
		return index;
	bw_ipv4_index_free(index);
	return NULL;
}

void bw_ipv4_index_free(struct bw_ipv4_index *index)
{
	if (!index)
		return;
	bw_free(index->summary, summary_size(index));
	bw_ipv4_free(index->merged);
	bw_owners_destroy(&index->owners);
	bw_free(index, sizeof(*index));
}

size_t bw_ipv4_index_bytes(const struct bw_ipv4_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_footprint(summary_size(index)) +
	       bw_owners_bytes(&index->owners) + (index->merged ? bw_ipv4_bytes(index->merged) : 0);
}

void bw_ipv4_index_lists(const struct bw_ipv4_index *index, u32 address, struct bw_slots *slots)
{
	bw_owners_at(&index->owners, index->merged ? bw_ipv4_find(index->all, address) : 0, slots);
}
