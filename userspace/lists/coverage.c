// SPDX-License-Identifier: GPL-2.0-only
#include "lists/coverage.h"
#include "util/util.h"

/* Adds an inclusive range. Its size may be 2^128, so the last address is added separately. */
static void add_range(struct bw_share *share, struct bw_ip6 first, struct bw_ip6 last)
{
	struct bw_ip6 before = share->sum;
	u64 lo = last.lo - first.lo, hi = last.hi - first.hi - (last.lo < first.lo);

	share->sum.lo += lo;
	share->sum.hi += hi + (share->sum.lo < lo);
	share->sum = bw_ip6_next(share->sum);
	share->whole |= !bw_ip6_less(before, share->sum);
}

void bw_coverage_add(struct bw_coverage *coverage, const struct bw_entry *entry)
{
	if (entry->kind == BW_IPV6)
		add_range(&coverage->families[BW_IPV6], entry->v6.first, entry->v6.last);
	else if (entry->kind == BW_IPV4)
		add_range(&coverage->families[BW_IPV4], (struct bw_ip6){ (u64)entry->v4.first << 32, 0 },
			  (struct bw_ip6){ (u64)entry->v4.last << 32 | U32_MAX, U64_MAX });
}

bool bw_coverage_is_wide(const struct bw_coverage *coverage)
{
	for (size_t i = 0; i < ARRAY_SIZE(coverage->families); i++) {
		if (coverage->families[i].whole || coverage->families[i].sum.hi >> (64 - 8))
			return true;
	}
	return false;
}

int bw_coverage_guard(const struct bw_coverage *coverage)
{
	if (!coverage->families[BW_IPV4].whole && !coverage->families[BW_IPV6].whole)
		return 0;
	return bw_error("refused: the entries add up to %s, which is every address; use --force to accept that",
			coverage->families[BW_IPV4].whole ? "0.0.0.0/0" : "::/0");
}
