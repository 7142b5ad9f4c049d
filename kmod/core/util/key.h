/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions that examine the structure of keys. */
#ifndef BLOOMWALL_CORE_UTIL_KEY_H
#define BLOOMWALL_CORE_UTIL_KEY_H

#include "core/util/entry.h"

/**
 * bw_find_marker() - find the next <EXACT>, <PATH> or <QUERY> byte of a key
 * @key: the bytes of the key
 * @from: the offset at which to start
 * @len: the length of the key
 *
 * Return: the offset of the first marker at or after @from, or @len if there is none.
 */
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

/**
 * bw_key_host_len() - find the end of a key's host
 * @key: the key
 *
 * Return: the number of bytes before the first marker, which includes the host's last dot.
 */
static inline u32 bw_key_host_len(struct bw_key key)
{
	return bw_find_marker(key.bytes, 0, key.len);
}

/**
 * bw_key_is_url() - test whether a key is a URL or a name
 * @key: the key
 *
 * Return: true if it has a path, or its host is an address.
 */
static inline bool bw_key_is_url(struct bw_key key)
{
	u32 host_len = bw_key_host_len(key);

	return key.bytes[0] == '[' ||
	       (host_len < key.len && key.bytes[host_len] != BLOOMWALL_KEY_EXACT);
}

/**
 * bw_key_is_tld() - test whether a key is a whole top-level domain
 * @key: the key
 *
 * Return: true if it is a single label and nothing else.
 */
static inline bool bw_key_is_tld(struct bw_key key)
{
	return key.bytes[0] != '[' && memchr(key.bytes, '.', key.len) == key.bytes + key.len - 1;
}

bool bw_key_valid(struct bw_key key);

/**
 * bw_key_matched() - reconstruct the key of the entry that matched a request
 * @request: the request
 * @match: the result of the lookup
 * @to: receives the key, and has room for the request's length plus 1 byte
 *
 * Return: the key, whose bytes are at @to.
 */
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
