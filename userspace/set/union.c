// SPDX-License-Identifier: GPL-2.0-only
#include "entry/range.h"
#include "set/union.h"

int bw_union_init(struct bw_union *all)
{
	all->sorter = bw_sorter_new();
	return all->sorter ? 0 : -1;
}

void bw_union_release(struct bw_union *all)
{
	bw_sorter_free(all->sorter);
	bw_cover_release(&all->passed);
}

int bw_union_add(struct bw_union *all, const struct bw_entry *entry)
{
	struct bw_entry plain;

	if (entry->exception) {
		plain = *entry;
		plain.exception = false;
		entry = &plain;
	}
	all->added++;
	return bw_sorter_add_entry(all->sorter, entry);
}

static inline int read_entry(struct bw_union *all, struct bw_entry *entry)
{
	struct bw_key code;
	u64 count;
	int got = bw_sorter_next(all->sorter, &code, &count);

	if (got <= 0) {
		entry->kind = BW_KINDS;
		return got;
	}
	all->duplicates += count - 1;
	bw_decode(code, entry);
	return 0;
}

static int join_ranges(struct bw_union *all)
{
	struct bw_range6 joined = bw_range_of(&all->at), next;
	struct bw_ip6 latest = joined.first;

	all->has_ahead = true;
	for (;;) {
		if (read_entry(all, &all->ahead))
			return -1;
		if (all->ahead.kind != all->at.kind)
			return 0;
		next = bw_range_of(&all->ahead);
		if (bw_ip6_less(joined.last, next.first) &&
		    !bw_ip6_equal(bw_ip6_next(joined.last), next.first))
			return 0;
		if (!bw_ip6_less(joined.last, next.last)) {
			all->duplicates++;
			continue;
		}
		/* If two ranges start at the same address, the shorter one came first. */
		all->duplicates += bw_ip6_equal(next.first, latest);
		latest = next.first;
		joined.last = next.last;
		bw_range_put(&all->at, joined.first, joined.last);
	}
}

int bw_union_step(struct bw_union *all)
{
	if (all->has_ahead)
		all->at = all->ahead;
	else if (read_entry(all, &all->at))
		return -1;
	all->has_ahead = false;
	if (all->at.kind < BW_KEY)
		return join_ranges(all);
	while (all->at.kind == BW_KEY) {
		int fresh = bw_cover_add(&all->passed, all->at.key);

		if (fresh)
			return fresh < 0 ? -1 : 0;
		all->duplicates++;
		if (read_entry(all, &all->at))
			return -1;
	}
	return 0;
}

int bw_union_rewind(struct bw_union *all)
{
	all->duplicates = 0;
	all->has_ahead = false;
	bw_cover_clear(&all->passed);
	return bw_sorter_rewind(all->sorter) ?: bw_union_step(all);
}

int bw_union_skip_to(struct bw_union *all, enum bw_kind kind, struct bw_ip6 address)
{
	while (all->at.kind < kind ||
	       (all->at.kind == kind && bw_ip6_less(bw_range_of(&all->at).last, address))) {
		if (bw_union_step(all))
			return -1;
	}
	return 0;
}

int bw_union_holds(struct bw_union *all, struct bw_key_cover *seen, struct bw_key key)
{
	while (all->at.kind < BW_KEY ||
	       (all->at.kind == BW_KEY && bw_key_compare(all->at.key, key) <= 0)) {
		if ((all->at.kind == BW_KEY && bw_cover_keep(seen, all->at.key)) ||
		    bw_union_step(all))
			return -1;
	}
	return bw_cover_holds(seen, key);
}
