/* SPDX-License-Identifier: GPL-2.0-only */
/* The shape of keys. */
#ifndef BLOOMWALL_CORE_KEY_H
#define BLOOMWALL_CORE_KEY_H

#include "core/entry.h"

/* The length of a key's host, with its last dot: what comes before the first marker. */
static inline u32 bw_key_host_len(struct bw_key key)
{
	u32 len = 0;

	while (len < key.len && key.bytes[len] > BLOOMWALL_KEY_QUERY)
		len++;
	return len;
}

static inline bool bw_key_is_url(struct bw_key key)
{
	u32 host_len = bw_key_host_len(key);

	return key.bytes[0] == '[' ||
	       (host_len < key.len && key.bytes[host_len] != BLOOMWALL_KEY_EXACT);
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
