// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/prefix.h"
#include "entry/range.h"
#include "set/parts.h"
#include "set/set.h"
#include "util/memory.h"

struct bw_set *bw_set_new(void)
{
	struct bw_set *set = bw_memory_new(sizeof(*set));

	if (set && (bw_union_init(&set->entries) || bw_union_init(&set->exceptions))) {
		bw_set_free(set);
		return NULL;
	}
	return set;
}

void bw_set_free(struct bw_set *set)
{
	if (!set)
		return;
	bw_union_release(&set->entries);
	bw_union_release(&set->exceptions);
	bw_cover_release(&set->excepted);
	free(set);
}

int bw_set_add(struct bw_set *set, const struct bw_entry *entry)
{
	return bw_union_add(entry->exception ? &set->exceptions : &set->entries, entry);
}

int bw_set_rewind(struct bw_set *set, enum bw_view view)
{
	set->view = view;
	set->walking = &set->entries;
	set->spent = false;
	set->cancelled = 0;
	bw_cover_clear(&set->excepted);
	return bw_union_rewind(&set->entries) ?: bw_union_rewind(&set->exceptions);
}

/* Finds the first exception that overlaps a part of the current range. Returns 1, 0 or -1. */
static int find_hole(struct bw_set *set, struct bw_ip6 first, struct bw_ip6 last,
		     struct bw_range6 *hole)
{
	enum bw_kind kind = set->entries.at.kind;

	if (bw_union_skip_to(&set->exceptions, kind, first))
		return -1;
	if (set->exceptions.at.kind != kind)
		return 0;
	*hole = bw_range_of(&set->exceptions.at);
	return !bw_ip6_less(last, hole->first);
}

static void use_up_to(struct bw_set *set, struct bw_ip6 last)
{
	struct bw_range6 rest = bw_range_of(&set->entries.at);

	set->spent = !bw_ip6_less(last, rest.last);
	bw_range_put(&set->entries.at, bw_ip6_next(last), rest.last);
}

/* These remove a part of the current range. They return 1 if it gave an entry, 0, or -1. */
static int take_before_hole(struct bw_set *set, const struct bw_range6 *hole,
			    struct bw_entry *entry)
{
	struct bw_ip6 first = bw_range_of(entry).first;

	set->cancelled++;
	use_up_to(set, hole->last);
	bw_range_put(entry, first, bw_ip6_previous(hole->first));
	return bw_ip6_less(first, hole->first);
}

/* The range's first prefix, narrowed to the smallest that holds all of it that is not excepted. */
static int take_prefix(struct bw_set *set, const struct bw_range6 *first_hole,
		       struct bw_entry *entry)
{
	struct bw_range6 rest = bw_range_of(entry), kept, hole;
	unsigned int length = bw_widest6(&rest, rest.first);
	int found;

	kept = bw_prefix6(rest.first, length);
	use_up_to(set, kept.last);
	if (!bw_ip6_less(kept.first, first_hole->first)) {
		if (!bw_ip6_less(first_hole->last, kept.last)) {
			set->cancelled++;
			return 0;
		}
		kept.first = bw_ip6_next(first_hole->last);
	}
	found = find_hole(set, kept.last, kept.last, &hole);
	if (found < 0)
		return -1;
	if (found)
		kept.last = bw_ip6_previous(hole.first);
	set->cancelled += bw_shared_bits6(kept.first, kept.last) > length;
	kept = bw_prefix6(kept.first, bw_shared_bits6(kept.first, kept.last));
	bw_range_put(entry, kept.first, kept.last);
	return 1;
}

static int apply_exceptions(struct bw_set *set, struct bw_entry *entry)
{
	struct bw_range6 range, hole;
	int found;

	if (entry->kind == BW_KEY) {
		found = bw_union_holds(&set->exceptions, &set->excepted, entry->key);
		set->cancelled += found > 0;
		return found < 0 ? -1 : !found;
	}
	range = bw_range_of(entry);
	found = find_hole(set, range.first, range.last, &hole);
	if (found <= 0)
		return found ?: 1;
	return set->view == BW_VIEW_SUBTRACTED ? take_before_hole(set, &hole, entry) :
					  take_prefix(set, &hole, entry);
}

int bw_set_next(struct bw_set *set, struct bw_entry *entry)
{
	int got = 0;

	while (!got) {
		if (set->spent && bw_union_step(set->walking))
			return -1;
		if (set->entries.at.kind == BW_KINDS && set->walking == &set->entries) {
			set->walking = &set->exceptions;
			if (bw_union_rewind(set->walking))
				return -1;
		}
		*entry = set->walking->at;
		if (entry->kind == BW_KINDS)
			return 0;
		entry->exception = set->walking == &set->exceptions;
		set->spent = true;
		got = entry->exception || !set->exceptions.added ? 1 : apply_exceptions(set, entry);
	}
	return got;
}

int bw_set_walk(struct bw_set *set, enum bw_view view,
		int (*take)(void *context, const struct bw_entry *entry), void *context)
{
	struct bw_entry entry;
	int result = bw_set_rewind(set, view);

	while (!result && (result = bw_set_next(set, &entry)) > 0)
		result = take(context, &entry);
	return result;
}

void bw_set_get_counts(const struct bw_set *set, struct bw_summary *summary)
{
	summary->duplicates = set->entries.duplicates + set->exceptions.duplicates;
	summary->cancelled = set->cancelled;
}
