/* SPDX-License-Identifier: GPL-2.0-only */
/* The shape of keys. */
#ifndef BLOOMWALL_CORE_UTIL_KEY_H
#define BLOOMWALL_CORE_UTIL_KEY_H

#include "core/util/entry.h"

/* The first marker at or after from, or else len. */
static __always_inline u32 bw_find_marker(const u8 *key, u32 from, u32 len)
{
	const u64 ones = 0x0101010101010101ULL;

	for (; from + 8 <= len; from += 8) {
		u64 word = get_unaligned_le64(key + from);
		u64 markers = (word - ones * (BLOOMWALL_KEY_QUERY + 1)) & ~word & ones * 0x80;

		if (markers)
			return from + __ffs64(markers) / 8;
	}
	while (from < len && key[from] > BLOOMWALL_KEY_QUERY)
		from++;
	return from;
}

/* The length of a key's host, with its last dot: what comes before the first marker. */
static inline u32 bw_key_host_len(struct bw_key key)
{
	return bw_find_marker(key.bytes, 0, key.len);
}

static inline bool bw_key_is_url(struct bw_key key)
{
	u32 host_len = bw_key_host_len(key);

	return key.bytes[0] == '[' ||
	       (host_len < key.len && key.bytes[host_len] != BLOOMWALL_KEY_EXACT);
}

/* A whole top-level domain. */
static inline bool bw_key_is_tld(struct bw_key key)
{
	return key.bytes[0] != '[' && memchr(key.bytes, '.', key.len) == key.bytes + key.len - 1;
}

/* Whether untrusted bytes are the key of an entry, within every limit. */
bool bw_key_valid(struct bw_key key);

/* Writes out the entry that matched a request. to has room for request->len + 1 bytes. */
static inline struct bw_key bw_key_matched(const struct bw_request *request,
					   const struct bw_key_match *match, u8 *to)
{
	u32 len = match->host_len + match->tail_len;

	memcpy(to, request->key, match->host_len);
	memcpy(to + match->host_len, request->key + request->host_len, match->tail_len);
	if (match->exact)
		to[len++] = BLOOMWALL_KEY_EXACT;
	return (struct bw_key){ to, len };
}

#endif
