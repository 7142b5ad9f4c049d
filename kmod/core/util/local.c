// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/local.h"

const struct bw_range4 bw_local4[BW_LOCAL4_COUNT] = {
	{ 0x00000000, 0x00000000 },	/* unspecified */
	{ 0x0a000000, 0x0affffff },	/* 10/8, private */
	{ 0x64400000, 0x647fffff },	/* 100.64/10, shared */
	{ 0x7f000000, 0x7fffffff },	/* loopback */
	{ 0xa9fe0000, 0xa9feffff },	/* link-local */
	{ 0xac100000, 0xac1fffff },	/* 172.16/12, private */
	{ 0xc0000000, 0xc0000007 },	/* 192.0.0.0/29, translation */
	{ 0xc0a80000, 0xc0a8ffff },	/* 192.168/16, private */
	{ 0xe0000000, 0xefffffff },	/* multicast */
	{ 0xffffffff, 0xffffffff },	/* broadcast */
};

const struct bw_range6 bw_local6[BW_LOCAL6_COUNT] = {
	/* unspecified and loopback */
	{ { 0, 0 }, { 0, 1 } },
	/* 64:ff9b::/96 and 64:ff9b:1::/48, translation */
	{ { 0x0064ff9b00000000, 0 }, { 0x0064ff9b00000000, U32_MAX } },
	{ { 0x0064ff9b00010000, 0 }, { 0x0064ff9b0001ffff, U64_MAX } },
	/* private, link-local and multicast */
	{ { 0xfc00000000000000, 0 }, { 0xfdffffffffffffff, U64_MAX } },
	{ { 0xfe80000000000000, 0 }, { 0xfebfffffffffffff, U64_MAX } },
	{ { 0xff00000000000000, 0 }, { U64_MAX, U64_MAX } },
};

/**
 * bw_is_local4() - test whether an IPv4 address is in the local ranges
 * @address: the address, in host order
 *
 * Return: true if it is in bw_local4.
 */
bool bw_is_local4(u32 address)
{
	unsigned int i = 0;

	/* In both tables, the last range ends at the highest address, so the loop always ends. */
	while (bw_local4[i].last < address)
		i++;
	return address >= bw_local4[i].first;
}

/**
 * bw_is_local6() - test whether an IPv6 address is in the local ranges
 * @address: the address, in host order
 *
 * Return: true if it is in bw_local6.
 */
bool bw_is_local6(struct bw_ip6 address)
{
	unsigned int i = 0;

	while (bw_ip6_less(bw_local6[i].last, address))
		i++;
	return !bw_ip6_less(address, bw_local6[i].first);
}
