/* SPDX-License-Identifier: GPL-2.0-only */
/* Conversions between ranges of addresses and prefixes. */
#ifndef BLOOMWALL_CORE_UTIL_PREFIX_H
#define BLOOMWALL_CORE_UTIL_PREFIX_H

#include "core/util/entry.h"

/**
 * bw_prefix4() - find the IPv4 prefix that contains an address
 * @address: the address, in host order
 * @length: the prefix length, from 0 to 32
 *
 * Return: the range of the prefix.
 */
static inline struct bw_range4 bw_prefix4(u32 address, unsigned int length)
{
	u32 host = (u64)U32_MAX >> length;

	return (struct bw_range4){ address & ~host, address | host };
}

/**
 * bw_prefix6() - find the IPv6 prefix that contains an address
 * @address: the address, in host order
 * @length: the prefix length, from 0 to 128
 *
 * Return: the range of the prefix.
 */
static inline struct bw_range6 bw_prefix6(struct bw_ip6 address, unsigned int length)
{
	u64 hi = length < 64 ? U64_MAX >> length : 0;
	u64 lo = length <= 64 ? U64_MAX : length < 128 ? U64_MAX >> (length - 64) : 0;

	return (struct bw_range6){ { address.hi & ~hi, address.lo & ~lo },
				   { address.hi | hi, address.lo | lo } };
}

/**
 * bw_shared_bits6() - count the leading bits that two IPv6 addresses have in common
 * @a: the first operand
 * @b: the second operand
 *
 * Return: a number from 0 to 128.
 */
static inline unsigned int bw_shared_bits6(struct bw_ip6 a, struct bw_ip6 b)
{
	return a.hi != b.hi ? 64 - fls64(a.hi ^ b.hi) : 128 - fls64(a.lo ^ b.lo);
}

unsigned int bw_widest4(struct bw_range4 range, u32 address);
unsigned int bw_widest6(const struct bw_range6 *range, struct bw_ip6 address);

int bw_prefix_length(const struct bw_entry *entry);

#endif
