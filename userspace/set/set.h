/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Entries collected in any order, within the memory bound of util/memory.h, and then walked as
 * the minimal set: in the order of sections, each ascending, with ranges joined and covered keys
 * left out. Entries that exceptions cancel are left out too. Exceptions always stay, because
 * they also protect inverted and approximate lists. Every error is reported here.
 *
 *	set = bw_set_read(files, nr_files, &options, &summary);
 *	bw_set_rewind(set, BW_VIEW_MINIMAL);
 *	while ((got = bw_set_next(set, &entry)) > 0)
 *		...
 *	bw_set_get_counts(set, &summary);
 *	bw_summary_print(label, &summary);
 *	bw_set_free(set);
 */
#ifndef BLOOMWALL_SET_H
#define BLOOMWALL_SET_H

#include "read/parser/result.h"
#include "set/view.h"

struct bw_set;

/**
 * bw_set_new() - create an empty set
 *
 * Return: the set, or NULL after reporting an error.
 */
struct bw_set *bw_set_new(void);

void bw_set_free(struct bw_set *set);

/**
 * bw_set_add() - add an entry or exception, before the first walk
 * @set: the set
 * @entry: the entry. Its key is copied.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_set_add(struct bw_set *set, const struct bw_entry *entry);

/**
 * bw_set_rewind() - start a walk. A set can be walked any number of times.
 * @set: the set
 * @view: how exceptions affect the ranges of entries
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_set_rewind(struct bw_set *set, enum bw_view view);

/**
 * bw_set_next() - get the next entry of a walk
 * @set: the set
 * @entry: receives the entry. Its key is valid until the next call.
 *
 * Return: 1, 0 at the end, or -1 after reporting an error.
 */
int bw_set_next(struct bw_set *set, struct bw_entry *entry);

/**
 * bw_set_walk() - call a function for every entry, in order
 * @set: the set
 * @view: as for bw_set_rewind()
 * @take: receives each entry. A result other than 0 stops the walk.
 * @context: is passed to @take
 *
 * Return: 0, the result that stopped the walk, or -1 after reporting an error.
 */
int bw_set_walk(struct bw_set *set, enum bw_view view,
		int (*take)(void *context, const struct bw_entry *entry), void *context);

/**
 * bw_set_get_counts() - get the numbers of duplicate and cancelled entries
 * @set: a set that has been walked to its end
 * @summary: receives them in its fields duplicates and cancelled
 */
void bw_set_get_counts(const struct bw_set *set, struct bw_summary *summary);

#endif
