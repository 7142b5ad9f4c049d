/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that some entries cover, walked as the fewest ranges and keys. It knows no exceptions: a set
 * is one union less another.
 */
#ifndef BLOOMWALL_SET_UNION_H
#define BLOOMWALL_SET_UNION_H

#include "set/cover.h"
#include "set/sorter.h"

struct bw_union {
	struct bw_entry at;		/* where the walk is. Past the end, its kind is BW_KINDS. */
	u64 added;
	u64 duplicates;			/* entries passed so far that another one covers */

	struct bw_sorter *sorter;
	struct bw_entry ahead;		/* read from the sorter, but not part of at */
	bool has_ahead;
	struct bw_key_cover passed;
};

/* It must be all zeros first. Release it even after a failure. */
int bw_union_init(struct bw_union *all);
void bw_union_release(struct bw_union *all);

/* Takes an exception as an entry. */
int bw_union_add(struct bw_union *all, const struct bw_entry *entry);

/* These move to the first entry and the next, and return 0 or -1. */
int bw_union_rewind(struct bw_union *all);
int bw_union_step(struct bw_union *all);

/* Moves on to the first entry that is not wholly before an address. */
int bw_union_skip_to(struct bw_union *all, enum bw_kind kind, struct bw_ip6 address);

/* Whether it covers all that a key does, or -1. Keys must ascend; seen is cleared at a rewind. */
int bw_union_holds(struct bw_union *all, struct bw_key_cover *seen, struct bw_key key);

#endif
