/* SPDX-License-Identifier: GPL-2.0-only */
/* Between ranges of addresses and prefixes. */
#ifndef BLOOMWALL_CORE_UTIL_PREFIX_H
#define BLOOMWALL_CORE_UTIL_PREFIX_H

#include "core/util/entry.h"

/* The prefix of that length around an address. */
static inline struct bw_range4 bw_prefix4(u32 address, unsigned int length)
{
	u32 host = (u64)U32_MAX >> length;

	return (struct bw_range4){ address & ~host, address | host };
}

static inline struct bw_range6 bw_prefix6(struct bw_ip6 address, unsigned int length)
{
	u64 hi = length < 64 ? U64_MAX >> length : 0;
	u64 lo = length <= 64 ? U64_MAX : length < 128 ? U64_MAX >> (length - 64) : 0;

	return (struct bw_range6){ { address.hi & ~hi, address.lo & ~lo },
				   { address.hi | hi, address.lo | lo } };
}

static inline unsigned int bw_shared_bits6(struct bw_ip6 a, struct bw_ip6 b)
{
	return a.hi != b.hi ? 64 - fls64(a.hi ^ b.hi) : 128 - fls64(a.lo ^ b.lo);
}

/*
 * The length of the widest prefix around an address that lies within a range. Asking at the
 * range's first address, then after that prefix and so on, gives the fewest prefixes.
 */
unsigned int bw_widest4(struct bw_range4 range, u32 address);
unsigned int bw_widest6(const struct bw_range6 *range, struct bw_ip6 address);

/* The length of the prefix that an address entry is, or -EINVAL if it is some other range. */
int bw_prefix_length(const struct bw_entry *entry);

#endif
