// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/prefix.h"

static unsigned int shared_bits4(u32 a, u32 b)
{
	return 32 - fls64(a ^ b);
}

/**
 * bw_widest4() - find the largest IPv4 prefix that contains an address and lies within a range
 * @range: the range
 * @address: an address in it
 *
 * The prefix is just long enough to exclude the address on each side of the range. To split a range
 * into the fewest prefixes, call this for its first address, then for the address after that
 * prefix, and so on.
 *
 * Return: the length of the prefix.
 */
unsigned int bw_widest4(struct bw_range4 range, u32 address)
{
	unsigned int below = 0, above = 0;

	if (range.first)
		below = shared_bits4(address, range.first - 1) + 1;
	if (range.last != U32_MAX)
		above = shared_bits4(address, range.last + 1) + 1;
	return max(below, above);
}

/**
 * bw_widest6() - the same as bw_widest4(), for IPv6
 * @range: the range
 * @address: an address in it
 *
 * Return: the length of the prefix.
 */
unsigned int bw_widest6(const struct bw_range6 *range, struct bw_ip6 address)
{
	unsigned int below = 0, above = 0;

	if (range->first.hi | range->first.lo)
		below = bw_shared_bits6(address, bw_ip6_previous(range->first)) + 1;
	if (~(range->last.hi & range->last.lo))
		above = bw_shared_bits6(address, bw_ip6_next(range->last)) + 1;
	return max(below, above);
}

/**
 * bw_prefix_length() - find the prefix length of an address entry
 * @entry: an IPv4 or IPv6 entry
 *
 * Return: the length, or -EINVAL if its range is not a prefix.
 */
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
