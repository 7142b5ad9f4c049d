// SPDX-License-Identifier: GPL-2.0-only
/* Both families are handled as IPv6, with IPv4 in the lower half. */
#include "core/set/ipv4_set.h"
#include "core/set/ipv6_set.h"
#include "core/set/merged.h"
#include "core/util/mem.h"

/* An iterator over one list's set, and its current range. */
struct source {
	struct bw_range6 range;
	struct bw_ipv4_walk v4;
	struct bw_ipv6_walk v6;
};

struct merge {
	enum bw_kind kind;
	unsigned int count;
	const void *sets[BLOOMWALL_MAX_LISTS];
	struct source sources[BLOOMWALL_MAX_LISTS];
	struct source *heap[BLOOMWALL_MAX_LISTS];
};

static struct source *rewind_source(struct merge *merge, unsigned int list)
{
	const void *set = merge->sets[list];

	merge->sources[list] = (struct source){ .v4.set = set, .v6.set = set };
	return &merge->sources[list];
}

static bool step(enum bw_kind kind, struct source *source)
{
	struct bw_range4 piece;

	if (kind == BW_IPV6)
		return bw_ipv6_step(&source->v6, &source->range);
	if (!bw_ipv4_step(&source->v4, &piece))
		return false;
	source->range = (struct bw_range6){ { 0, piece.first }, { 0, piece.last } };
	return true;
}

static int add(enum bw_kind kind, void *builder, const struct bw_range6 *range)
{
	struct bw_range4 narrow = { range->first.lo, range->last.lo };

	return kind == BW_IPV6 ? bw_ipv6_add(builder, range) : bw_ipv4_add(builder, &narrow);
}

static int find(const struct bw_merged *merged, struct bw_ip6 address)
{
	return merged->kind == BW_IPV6 ? bw_ipv6_find(merged->all, address) :
					 bw_ipv4_find(merged->all, address.lo);
}

static bool earlier(const struct source *a, const struct source *b)
{
	return bw_ip6_less(a->range.first, b->range.first);
}

static void sift_down(struct source **heap, unsigned int count, unsigned int at)
{
	struct source *moving = heap[at];
	unsigned int child;

	for (; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && earlier(heap[child + 1], heap[child]);
		if (!earlier(heap[child], moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static unsigned int make_heap(struct merge *merge)
{
	unsigned int count = 0;

	for (unsigned int list = 0; list < merge->count; list++) {
		merge->heap[count] = rewind_source(merge, list);
		count += step(merge->kind, merge->heap[count]);
	}
	for (unsigned int at = count / 2; at--;)
		sift_down(merge->heap, count, at);
	return count;
}

static int add_union(struct merge *merge, void *builder)
{
	unsigned int count = make_heap(merge);
	struct source **heap = merge->heap;
	struct bw_range6 pending = heap[0]->range;

	if (!count)
		return 0;
	for (u32 steps = 1; count; steps++) {
		if (bw_ip6_less(pending.last, heap[0]->range.first)) {
			if (add(merge->kind, builder, &pending))
				return -ENOMEM;
			pending = heap[0]->range;
		} else if (bw_ip6_less(pending.last, heap[0]->range.last)) {
			pending.last = heap[0]->range.last;
		}
		if (!step(merge->kind, heap[0]))
			heap[0] = heap[--count];
		sift_down(heap, count, 0);
		if (!(steps % 4096))
			cond_resched();
	}
	return add(merge->kind, builder, &pending);
}

static void *build_union(struct merge *merge)
{
	bool v6 = merge->kind == BW_IPV6;
	void *builder = v6 ? (void *)bw_ipv6_begin() : bw_ipv4_begin();

	if (builder && !add_union(merge, builder))
		return v6 ? (void *)bw_ipv6_finish(builder) : bw_ipv4_finish(builder);
	if (v6)
		bw_ipv6_abort(builder);
	else
		bw_ipv4_abort(builder);
	return NULL;
}

static void mark_group(struct bw_merged *merged, struct source *source, unsigned int group)
{
	for (u32 steps = 0; step(merged->kind, source); steps++) {
		int first = find(merged, source->range.first), last = first;

		if (merged->kind == BW_IPV4 && source->range.first.lo != source->range.last.lo)
			last = find(merged, source->range.last);
		while (first <= last)
			merged->groups_at[first++] |= BIT(group);
		if (!(steps % 4096))
			cond_resched();
	}
}

/* The table has one extra element, so that its size is never zero. */
static size_t table_size(const struct bw_merged *merged)
{
	return (merged->positions + 1) * sizeof(*merged->groups_at);
}

static int merge_sets(struct bw_merged *merged, struct merge *merge)
{
	merged->built = build_union(merge);
	if (!merged->built)
		return -ENOMEM;
	merged->all = merged->built;
	merged->positions = merged->kind == BW_IPV6 ? bw_ipv6_positions(merged->all) :
						   bw_ipv4_positions(merged->all);
	merged->groups_at = bw_alloc(table_size(merged));
	if (!merged->groups_at)
		return -ENOMEM;
	for (unsigned int list = 0; list < merge->count; list++)
		mark_group(merged, rewind_source(merge, list), list % BW_MERGED_GROUPS);
	return 0;
}

int bw_merged_init(struct bw_merged *merged, enum bw_kind kind, const void *const sets[])
{
	struct merge *merge = bw_alloc(sizeof(*merge));
	int error;

	if (!merge)
		return -ENOMEM;
	for (unsigned int slot = 0; slot < BLOOMWALL_MAX_LISTS; slot++) {
		if (sets[slot]) {
			bw_slots_add(&merged->groups[merge->count % BW_MERGED_GROUPS], slot);
			if (merge->count >= BW_MERGED_GROUPS)
				merged->shared_groups |= BIT(merge->count % BW_MERGED_GROUPS);
			else
				merged->first_slot[merge->count] = slot;
			merge->sets[merge->count++] = sets[slot];
		}
	}
	merge->kind = kind;
	merged->kind = kind;
	merged->all = merge->sets[0];
	error = merge->count > 1 ? merge_sets(merged, merge) : 0;
	bw_free(merge, sizeof(*merge));
	return error;
}

void bw_merged_destroy(struct bw_merged *merged)
{
	bw_free(merged->groups_at, table_size(merged));
	if (merged->kind == BW_IPV6)
		bw_ipv6_free(merged->built);
	else
		bw_ipv4_free(merged->built);
}

size_t bw_merged_bytes(const struct bw_merged *merged)
{
	if (!merged->built)
		return 0;
	return bw_footprint(table_size(merged)) +
	       (merged->kind == BW_IPV6 ? bw_ipv6_bytes(merged->built) : bw_ipv4_bytes(merged->built));
}

/**
 * bw_merged_lists() - find the lists of some groups
 * @merged: the union
 * @groups: the result of bw_merged_groups()
 * @slots: gains the slots of those lists
 */
void bw_merged_lists(const struct bw_merged *merged, u32 groups, struct bw_slots *slots)
{
	for (; groups; groups &= groups - 1)
		for (unsigned int i = 0; i < ARRAY_SIZE(slots->words); i++)
			slots->words[i] |= merged->groups[__ffs64(groups)].words[i];
}
