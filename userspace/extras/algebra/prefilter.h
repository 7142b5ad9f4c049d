/* SPDX-License-Identifier: GPL-2.0-only */
/* A Bloom filter of one list's names and URLs, through which another's stream unsorted. */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_PREFILTER_H
#define BLOOMWALL_EXTRAS_ALGEBRA_PREFILTER_H

#include "bloom/bits.h"
#include "set/set.h"
#include "util/spool.h"

/* All zeros is empty. */
struct bw_prefilter {
	u64 seed;
	struct bw_shapes shapes;
	struct bw_spool hashes;		/* until it is known how many there are */
	struct bw_bits bits;
};

void bw_prefilter_release(struct bw_prefilter *prefilter);

int bw_prefilter_add(struct bw_prefilter *prefilter, struct bw_key key);

/* Builds the filter, so that a key passes wrongly with at most that chance. */
int bw_prefilter_finish(struct bw_prefilter *prefilter, double rate);

/* Adds a key to result if the sieve's keys cover it, or its exact name if they cover only that. */
int bw_prefilter_pass(const struct bw_prefilter *prefilter, struct bw_key key,
		      struct bw_set *result);

#endif
