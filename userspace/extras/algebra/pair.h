/* SPDX-License-Identifier: GPL-2.0-only */
/* Iterating over two sorted sets together. */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_PAIR_H
#define BLOOMWALL_EXTRAS_ALGEBRA_PAIR_H

#include "set/cover.h"
#include "set/set.h"

struct bw_pair {
	struct bw_side {
		struct bw_set *set;
		struct bw_entry at;		/* its kind is BW_KINDS after the last entry */
		struct bw_key_cover passed;
	} a, b;
};

int bw_pair_start(struct bw_pair *pair, struct bw_set *a, struct bw_set *b);
void bw_pair_release(struct bw_pair *pair);
int bw_pair_addresses(struct bw_pair *pair, bool in_b, struct bw_set *result);

/*
 * Callbacks of bw_pair_keys(). overlap() is called for each pair of a key of A and a key of B that
 * cover something in common.
 *
 * classify() is optional. It is called first for each key of A, and is told whether B covers that
 * key completely. If so, overlap() is not called for that key.
 */
struct bw_overlap_ops {
	int (*overlap)(void *context, struct bw_key a, struct bw_key b);
	int (*classify)(void *context, struct bw_key a, bool covered);
	void *context;
};

int bw_pair_keys(struct bw_pair *pair, const struct bw_overlap_ops *ops);

#endif
