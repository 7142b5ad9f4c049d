/* SPDX-License-Identifier: GPL-2.0-only */
/* Random entries and requests from few words, so that they often cover or nearly cover another. */
#ifndef BLOOMWALL_TESTS_KEYS_H
#define BLOOMWALL_TESTS_KEYS_H

#include "core/util/key.h"

#define RANDOM_KEY_ROOM 1024

struct random_key {
	u32 host_len, len;
	u8 bytes[RANDOM_KEY_ROOM];
};

static inline u64 random_next(u64 *state)
{
	u64 value = *state += 0x9e3779b97f4a7c15ULL;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ULL;
	value = (value ^ value >> 27) * 0x94d049bb133111ebULL;
	return value ^ value >> 31;
}

static inline u32 random_below(u64 *state, u32 limit)
{
	return (u32)random_next(state) % limit;
}

static inline void key_append(struct random_key *key, const char *text)
{
	memcpy(key->bytes + key->len, text, strlen(text));
	key->len += strlen(text);
}

static inline void append_word(u64 *state, struct random_key *key, u32 variety)
{
	static const char *const words[] = {
		"a", "ab", "a-", "b", "abcdefg", "abcdefgh", "_x", "abcdefghijkl", "abcdefghijklm",
		"a123456789b123456789c123456789d123456789e123456789",
	};

	key_append(key, words[random_below(state, min_t(u32, variety, ARRAY_SIZE(words)))]);
}

static inline void random_host(u64 *state, struct random_key *key, u32 labels, u32 variety)
{
	key->len = 0;
	if (!random_below(state, 16))
		key_append(key, random_below(state, 2) ? "[192.0.2.1]." : "[192.0.2.11].");
	else
		for (; labels; labels--, key_append(key, "."))
			append_word(state, key, variety);
	key->host_len = key->len;
}

static inline void random_tail(u64 *state, struct random_key *key, u32 variety, bool is_entry)
{
	u32 segments = random_below(state, 4);
	bool query = !random_below(state, 4);

	for (u32 i = 0; i < segments; i++) {
		key_append(key, "\2");
		append_word(state, key, variety);
	}
	if (!segments || !random_below(state, 4))
		key_append(key, is_entry && !query ? "\2a" : "\2");
	if (query)
		key_append(key, random_below(state, 2) ? "\3q" : "\3q=/a");
}

static inline struct bw_key random_entry(u64 *state, struct random_key *key, u32 variety)
{
	u32 kind = random_below(state, 8);

	random_host(state, key, (kind ? 1 : 2) + random_below(state, kind ? 4 : 3), variety);
	if (kind > 2)
		random_tail(state, key, variety, true);
	else if (kind && key->bytes[0] != '[')
		key_append(key, "\1");
	return (struct bw_key){ key->bytes, key->len };
}

static inline struct bw_request random_request(u64 *state, struct random_key *key, u32 variety)
{
	random_host(state, key, 1 + random_below(state, 5), variety);
	if (random_below(state, 3))
		random_tail(state, key, variety, false);
	return (struct bw_request){ key->bytes, key->host_len, key->len };
}

/* The definition, byte by byte. */
static inline bool entry_covers(struct bw_key entry, const struct bw_request *request)
{
	const u8 *tail = request->key + request->host_len;
	u32 host_len = 0, tail_len, asked = request->len - request->host_len;

	while (host_len < entry.len && entry.bytes[host_len] > BLOOMWALL_KEY_QUERY)
		host_len++;
	tail_len = entry.len - host_len;
	if (host_len > request->host_len || memcmp(entry.bytes, request->key, host_len))
		return false;
	if (!tail_len)
		return true;
	if (entry.bytes[host_len] == BLOOMWALL_KEY_EXACT)
		return host_len == request->host_len;
	if (tail_len > asked || memcmp(entry.bytes + host_len, tail, tail_len))
		return false;
	return tail_len == asked || (!memchr(entry.bytes, BLOOMWALL_KEY_QUERY, entry.len) &&
				     tail[tail_len] <= BLOOMWALL_KEY_QUERY);
}

#endif
