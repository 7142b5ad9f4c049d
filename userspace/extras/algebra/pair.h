/* SPDX-License-Identifier: GPL-2.0-only */
/* Two sets walked side by side. */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_PAIR_H
#define BLOOMWALL_EXTRAS_ALGEBRA_PAIR_H

#include "set/cover.h"
#include "set/set.h"

struct bw_pair {
	struct bw_side {
		struct bw_set *set;
		struct bw_entry at;		/* past the entries, its kind is BW_KINDS */
		struct bw_key_cover passed;
	} a, b;
};

/* Release it even after a failure. */
int bw_pair_start(struct bw_pair *pair, struct bw_set *a, struct bw_set *b);
void bw_pair_release(struct bw_pair *pair);

/* Passes all addresses, and adds to result those of A that are in B, or those that are not. */
int bw_pair_addresses(struct bw_pair *pair, bool in_b, struct bw_set *result);

/*
 * Passes all keys, and calls met() for each key of A and key of B that cover anything in common.
 * If there is a sift(), it first hears of each key of A whether B covers all of it, and if so
 * that key meets nothing.
 */
struct bw_meeting {
	int (*met)(void *context, struct bw_key a, struct bw_key b);
	int (*sift)(void *context, struct bw_key a, bool covered);
	void *context;
};

int bw_pair_keys(struct bw_pair *pair, const struct bw_meeting *meeting);

#endif
