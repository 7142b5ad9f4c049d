/* SPDX-License-Identifier: GPL-2.0-only */
/* A Bloom filter of one list's names and URLs. Another list is tested against it, unsorted. */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_PREFILTER_H
#define BLOOMWALL_EXTRAS_ALGEBRA_PREFILTER_H

#include "bloom/bits.h"
#include "set/set.h"
#include "util/spool.h"

/* All zeros is empty. */
struct bw_prefilter {
	u64 seed;
	struct bw_shapes shapes;
	struct bw_spool hashes;		/* kept here until their number is known */
	struct bw_bits bits;
};

void bw_prefilter_release(struct bw_prefilter *prefilter);

int bw_prefilter_add(struct bw_prefilter *prefilter, struct bw_key key);
int bw_prefilter_finish(struct bw_prefilter *prefilter, double rate);
int bw_prefilter_pass(const struct bw_prefilter *prefilter, struct bw_key key,
		      struct bw_set *result);

#endif
