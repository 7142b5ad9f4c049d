/* SPDX-License-Identifier: GPL-2.0-only */
/* Addresses as text, written alike by tool and module because a URL's key may hold one. */
#ifndef BLOOMWALL_CORE_UTIL_ADDRESS_TEXT_H
#define BLOOMWALL_CORE_UTIL_ADDRESS_TEXT_H

#include "core/util/entry.h"

#define BW_ADDRESS_TEXT_MAX 40

/*
 * The address that text starts with. They return its length, or 0 if there is none. Octets have
 * one to three digits, and are decimal even when padded with zeros.
 */
size_t bw_ip4_scan(const u8 *text, size_t len, u32 *address);
size_t bw_ip6_scan(const u8 *text, size_t len, struct bw_ip6 *address);

/* They return the length, and add no final zero. IPv6 follows RFC 5952, all in hexadecimal. */
size_t bw_ip4_write(u32 address, u8 *to);
size_t bw_ip6_write(struct bw_ip6 address, u8 *to);

static inline bool bw_ip6_is_mapped(struct bw_ip6 address)
{
	return !address.hi && address.lo >> 32 == 0xffff;
}

#endif
