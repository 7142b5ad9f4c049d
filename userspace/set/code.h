/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A code is an entry as a string of bytes, which sorts in the order of a set. It starts with the
 * section. Then comes a key, or the first address of a range and, if it differs, the last.
 */
#ifndef BLOOMWALL_SET_CODE_H
#define BLOOMWALL_SET_CODE_H

#include "core/util/record.h"

/* This includes room for a count in front, for sorting by count. */
#define BW_CODE_MAX (sizeof(u64) + 1 + BLOOMWALL_MAX_KEY)

/* The length for one IPv4 address. */
#define BW_CODE_IPV4 5

static inline u32 bw_encode(const struct bw_entry *entry, u8 *to)
{
	to[0] = bw_section_of(entry);
	if (entry->kind == BW_IPV4) {
		put_unaligned_be32(entry->v4.first, to + 1);
		put_unaligned_be32(entry->v4.last, to + 5);
		return entry->v4.first == entry->v4.last ? BW_CODE_IPV4 : 9;
	}
	if (entry->kind == BW_IPV6) {
		bw_ip6_store(entry->v6.first, to + 1);
		bw_ip6_store(entry->v6.last, to + 17);
		return bw_ip6_equal(entry->v6.first, entry->v6.last) ? 17 : 33;
	}
	memcpy(to + 1, entry->key.bytes, entry->key.len);
	return 1 + entry->key.len;
}

static inline void bw_decode(struct bw_key code, struct bw_entry *entry)
{
	const u8 *end = code.bytes + code.len;

	entry->exception = code.bytes[0] >= BW_KINDS;
	entry->kind = code.bytes[0] - (entry->exception ? BW_KINDS : 0);
	if (entry->kind == BW_IPV4) {
		entry->v4.first = get_unaligned_be32(code.bytes + 1);
		entry->v4.last = get_unaligned_be32(end - 4);
	} else if (entry->kind == BW_IPV6) {
		entry->v6.first = bw_ip6_load(code.bytes + 1);
		entry->v6.last = bw_ip6_load(end - 16);
	} else {
		entry->key = (struct bw_key){ code.bytes + 1, code.len - 1 };
	}
}

#endif
