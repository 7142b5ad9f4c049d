// SPDX-License-Identifier: GPL-2.0-only
#include "core/ipv6_index.h"
#include "core/mem.h"
#include "core/range_union.h"

static bool step(void *walk, struct bw_range6 *range)
{
	return bw_ipv6_step(walk, range);
}

static int add(void *builder, const struct bw_range6 *range)
{
	return bw_ipv6_add(builder, range);
}

static struct bw_ipv6_set *unite(struct bw_ipv6_walk *walks, unsigned int count)
{
	struct bw_range_union job = { walks, sizeof(*walks), count, step, add, bw_ipv6_begin() };

	if (job.builder && !bw_range_union(&job))
		return bw_ipv6_finish(job.builder);
	bw_ipv6_abort(job.builder);
	return NULL;
}

static void mark_owner(struct bw_ipv6_index *index, unsigned int list,
		       const struct bw_ipv6_set *set)
{
	struct bw_ipv6_walk walk = { .set = set };
	struct bw_range6 range;

	for (u32 steps = 0; bw_ipv6_step(&walk, &range); steps++) {
		int place = bw_ipv6_find(index->all, range.first);

		bw_owners_mark(&index->owners, list, place, place);
		if (!(steps % 4096))
			cond_resched();
	}
}

static int merge(struct bw_ipv6_index *index, struct bw_ipv6_walk *walks)
{
	index->merged = unite(walks, index->owners.lists);
	index->all = index->merged;
	if (!index->merged || bw_owners_make_places(&index->owners, bw_ipv6_places(index->all)))
		return -ENOMEM;
	for (unsigned int list = 0; list < index->owners.lists; list++)
		mark_owner(index, list, walks[list].set);
	return 0;
}

static int gather(struct bw_ipv6_index *index, const struct bw_ipv6_set *const sets[])
{
	struct bw_ipv6_walk *walks = bw_alloc(BLOOMWALL_MAX_LISTS * sizeof(*walks));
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

struct bw_ipv6_index *bw_ipv6_index_build(const struct bw_ipv6_set *const sets[])
{
	struct bw_ipv6_index *index = bw_alloc(sizeof(*index));

	if (index && !gather(index, sets))
		return index;
	bw_ipv6_index_free(index);
	return NULL;
}

void bw_ipv6_index_free(struct bw_ipv6_index *index)
{
	if (!index)
		return;
	bw_ipv6_free(index->merged);
	bw_owners_destroy(&index->owners);
	bw_free(index, sizeof(*index));
}

size_t bw_ipv6_index_bytes(const struct bw_ipv6_index *index)
{
	return bw_footprint(sizeof(*index)) + bw_owners_bytes(&index->owners) +
	       (index->merged ? bw_ipv6_bytes(index->merged) : 0);
}

void bw_ipv6_index_lists(const struct bw_ipv6_index *index, struct bw_ip6 address,
			 struct bw_slots *slots)
{
	bw_owners_at(&index->owners, index->merged ? bw_ipv6_find(index->all, address) : 0, slots);
}
