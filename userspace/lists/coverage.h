/* SPDX-License-Identifier: GPL-2.0-only */
/* The safety check that refuses entries that add up to a /0. */
#ifndef BLOOMWALL_LISTS_COVERAGE_H
#define BLOOMWALL_LISTS_COVERAGE_H

#include "core/util/entry.h"

/* The total size of some ranges. Zero it first. */
struct bw_coverage {
	struct bw_share {
		struct bw_ip6 sum;	/* as a fraction of the family, in units of 2^-128 */
		bool whole;		/* the sum has wrapped around */
	} families[2];
};

/* Adds the size of a range. Names and URLs are ignored. */
void bw_coverage_add(struct bw_coverage *coverage, const struct bw_entry *entry);

/* Returns whether the ranges add up to a /8 or more. */
bool bw_coverage_is_wide(const struct bw_coverage *coverage);

/**
 * bw_coverage_guard() - refuse ranges that cover a whole address family
 * @coverage: the sum of ranges that do not overlap
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_coverage_guard(const struct bw_coverage *coverage);

#endif
