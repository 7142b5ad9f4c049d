// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/counts.h"
#include "core/util/key.h"
#include "core/util/prefix.h"

static unsigned int prefixes4(struct bw_range4 range)
{
	unsigned int count = 1;
	u32 last;

	while ((last = bw_prefix4(range.first, bw_widest4(range, range.first)).last) < range.last) {
		range.first = last + 1;
		count++;
	}
	return count;
}

static unsigned int prefixes6(struct bw_range6 range)
{
	unsigned int count;

	for (count = 1;; count++) {
		struct bw_ip6 last = bw_prefix6(range.first, bw_widest6(&range, range.first)).last;

		if (bw_ip6_equal(last, range.last))
			return count;
		range.first = bw_ip6_next(last);
	}
}

/**
 * bw_counts_add() - add an entry to a list's counts, or subtract it
 * @counts: the counts
 * @entry: the entry or exception
 * @sign: 1 to add, or -1 to subtract
 */
void bw_counts_add(struct bloomwall_counts *counts, const struct bw_entry *entry, s64 sign)
{
	if (entry->exception)
		counts->exceptions += sign * (entry->kind == BW_IPV4 ? prefixes4(entry->v4) :
					      entry->kind == BW_IPV6 ? prefixes6(entry->v6) : 1);
	else if (entry->kind == BW_IPV4)
		counts->ipv4_addresses += sign * (entry->v4.last - entry->v4.first + 1ULL);
	else if (entry->kind == BW_IPV6)
		counts->ipv6_prefixes += sign * prefixes6(entry->v6);
	else if (bw_key_is_url(entry->key))
		counts->urls += sign;
	else
		counts->names += sign;
}
