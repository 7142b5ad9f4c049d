/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Entries collected in any order, within the memory bound of util/memory.h, and then walked as
 * the minimal set: in the order of sections, each ascending, with ranges joined and covered keys
 * left out. Entries that exceptions cancel are left out too. Exceptions always stay, because
 * they also protect inverted and approximate lists. Every failure is reported here.
 *
 *	set = bw_set_read(files, nr_files, &options, &summary);
 *	bw_set_rewind(set, BW_VIEW_MINIMAL);
 *	while ((got = bw_set_next(set, &entry)) > 0)
 *		...
 *	bw_set_tell(set, &summary);
 *	bw_summary_print(label, &summary);
 *	bw_set_free(set);
 */
#ifndef BLOOMWALL_SET_H
#define BLOOMWALL_SET_H

#include "read/parser/result.h"
#include "set/view.h"

struct bw_set;

struct bw_set *bw_set_new(void);
void bw_set_free(struct bw_set *set);

/* Only before the first rewind. A key is copied. Returns 0 or -1. */
int bw_set_add(struct bw_set *set, const struct bw_entry *entry);

/* Starts a walk, as often as needed. Returns 0 or -1. */
int bw_set_rewind(struct bw_set *set, enum bw_view view);

/* Returns 1, 0 at the end, or -1. A key lasts until the next call. */
int bw_set_next(struct bw_set *set, struct bw_entry *entry);

/* A whole walk, which stops at the first result of take() that is not 0, and returns that. */
int bw_set_walk(struct bw_set *set, enum bw_view view,
		int (*take)(void *context, const struct bw_entry *entry), void *context);

/* After a whole walk: fills in the summary's duplicates and cancelled. */
void bw_set_tell(const struct bw_set *set, struct bw_summary *summary);

#endif
