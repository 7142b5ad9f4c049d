/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Addresses as text. The key of a URL may contain an address, so the tool and the module must
 * format it in the same way.
 */
#ifndef BLOOMWALL_CORE_UTIL_ADDRESS_TEXT_H
#define BLOOMWALL_CORE_UTIL_ADDRESS_TEXT_H

#include "core/util/entry.h"

#define BW_ADDRESS_TEXT_MAX 40

size_t bw_ip4_scan(const u8 *text, size_t len, u32 *address);
size_t bw_ip6_scan(const u8 *text, size_t len, struct bw_ip6 *address);

size_t bw_ip4_write(u32 address, u8 *to);
size_t bw_ip6_write(struct bw_ip6 address, u8 *to);

/**
 * bw_ip6_is_mapped() - test for an IPv4-mapped IPv6 address
 * @address: the address, in host order
 *
 * Return: true if it is in ::ffff:0:0/96.
 */
static inline bool bw_ip6_is_mapped(struct bw_ip6 address)
{
	return !address.hi && address.lo >> 32 == 0xffff;
}

#endif
