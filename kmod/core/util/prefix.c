// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/prefix.h"

static unsigned int shared_bits4(u32 a, u32 b)
{
	return 32 - fls64(a ^ b);
}

/* The prefix must be just long enough to leave out the neighbour on each side of the range. */
unsigned int bw_widest4(struct bw_range4 range, u32 address)
{
	unsigned int below = 0, above = 0;

	if (range.first)
		below = shared_bits4(address, range.first - 1) + 1;
	if (range.last != U32_MAX)
		above = shared_bits4(address, range.last + 1) + 1;
	return max(below, above);
}

unsigned int bw_widest6(const struct bw_range6 *range, struct bw_ip6 address)
{
	unsigned int below = 0, above = 0;

	if (range->first.hi | range->first.lo)
		below = bw_shared_bits6(address, bw_ip6_previous(range->first)) + 1;
	if (~(range->last.hi & range->last.lo))
		above = bw_shared_bits6(address, bw_ip6_next(range->last)) + 1;
	return max(below, above);
}

int bw_prefix_length(const struct bw_entry *entry)
{
	struct bw_range4 v4;
	struct bw_range6 v6;
	int length;

	if (entry->kind == BW_IPV4) {
		length = shared_bits4(entry->v4.first, entry->v4.last);
		v4 = bw_prefix4(entry->v4.first, length);
		return memcmp(&v4, &entry->v4, sizeof(v4)) ? -EINVAL : length;
	}
	length = bw_shared_bits6(entry->v6.first, entry->v6.last);
	v6 = bw_prefix6(entry->v6.first, length);
	return memcmp(&v6, &entry->v6, sizeof(v6)) ? -EINVAL : length;
}
