/* SPDX-License-Identifier: GPL-2.0-only */
/* The guard against entries that add up to a /0. */
#ifndef BLOOMWALL_LISTS_COVERAGE_H
#define BLOOMWALL_LISTS_COVERAGE_H

#include "core/util/entry.h"

/* The sizes of some ranges, summed. Starts zeroed. */
struct bw_coverage {
	struct bw_share {
		struct bw_ip6 sum;	/* in parts of 2^128 of the family's addresses */
		bool whole;		/* it has wrapped around */
	} families[2];
};

/* Keys are ignored. */
void bw_coverage_add(struct bw_coverage *coverage, const struct bw_entry *entry);

/* Whether the ranges amount to a /8, or more. */
bool bw_coverage_is_wide(const struct bw_coverage *coverage);

/* Given ranges that do not overlap, fails if they make up a whole family. */
int bw_coverage_guard(const struct bw_coverage *coverage);

#endif
