/* SPDX-License-Identifier: GPL-2.0-only */
/* How often each entry occurs, exactly and within the memory bound. */
#ifndef BLOOMWALL_SET_TALLY_H
#define BLOOMWALL_SET_TALLY_H

#include "core/entry.h"

struct bw_tally;

/* A count above most is only known to be above it, which saves work if most is 1 or 2. */
struct bw_tally *bw_tally_new(u64 most);
void bw_tally_free(struct bw_tally *tally);

/* Only before the first walk. Returns 0 or -1. */
int bw_tally_add(struct bw_tally *tally, const struct bw_entry *entry);

typedef int bw_counted_fn(void *context, const struct bw_entry *entry, u64 count);

/* Calls take() for each distinct entry in the order of a set, until that fails. */
int bw_tally_walk(struct bw_tally *tally, bw_counted_fn *take, void *context);

struct bw_selection {
	u64 least, most;	/* counts; least is at least 1 */
	u64 limit;		/* entries; U64_MAX for all */
};

/* The same for some of them, the most frequent first. Ties are in the order of a set. */
int bw_tally_rank(struct bw_tally *tally, const struct bw_selection *selection,
		  bw_counted_fn *take, void *context);

#endif
