// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/key.h"
#include "core/util/prefix.h"
#include "entry/parts.h"

/* The key of a request comes from a packet, so nothing here relies on its shape. */
static char *put_host(const u8 *key, u32 len, char *to)
{
	const char *start = to;

	if (len >= 3 && *key == '[' && key[len - 2] == ']') {
		if (memchr(key, ':', len))
			return mempcpy(to, key, len - 1);
		return mempcpy(to, key + 1, len - 3);
	}
	while (len) {
		u32 end = len - (key[len - 1] == '.');

		for (len = end; len && key[len - 1] != '.';)
			len--;
		if (to != start)
			*to++ = '.';
		to = mempcpy(to, key + len, end - len);
	}
	return to;
}

static char *put_url(struct bw_key key, u32 host_len, char *to)
{
	to = put_host(key.bytes, host_len, stpcpy(to, "http://"));
	if (host_len == key.len)
		*to++ = '/';
	for (u32 at = host_len; at < key.len; at++) {
		u8 c = key.bytes[at];

		*to++ = c == BLOOMWALL_KEY_PATH ? '/' : c == BLOOMWALL_KEY_QUERY ? '?' : c;
	}
	return to;
}

static char *put_key(struct bw_key key, char *to)
{
	u32 host_len = bw_key_host_len(key);

	if (*key.bytes == '[' || (host_len < key.len && !bw_key_is_exact(key)))
		return put_url(key, host_len, to);
	if (host_len < key.len)
		*to++ = '=';
	else if (bw_key_is_word(key))
		to = stpcpy(to, "*.");
	return put_host(key.bytes, host_len, to);
}

static char *put_address(const struct bw_entry *entry, bool last, char *to)
{
	if (entry->kind == BW_IPV4)
		return to + bw_ip4_write(last ? entry->v4.last : entry->v4.first, (u8 *)to);
	return to + bw_ip6_write(last ? entry->v6.last : entry->v6.first, (u8 *)to);
}

static bool is_one_address(const struct bw_entry *entry)
{
	return entry->kind == BW_IPV4 ? entry->v4.first == entry->v4.last :
					bw_ip6_equal(entry->v6.first, entry->v6.last);
}

static char *put_range(const struct bw_entry *entry, char *to)
{
	int length;

	to = put_address(entry, false, to);
	if (is_one_address(entry))
		return to;
	length = bw_prefix_length(entry);
	*to++ = length < 0 ? '-' : '/';
	if (length < 0)
		return put_address(entry, true, to);
	if (length >= 100)
		*to++ = '1';
	if (length >= 10)
		*to++ = '0' + length / 10 % 10;
	*to++ = '0' + length % 10;
	return to;
}

size_t bw_format_entry(const struct bw_entry *entry, char *to)
{
	char *end = entry->exception ? stpcpy(to, "@@") : to;

	end = entry->kind == BW_KEY ? put_key(entry->key, end) : put_range(entry, end);
	*end = '\0';
	return end - to;
}

size_t bw_format_request(const struct bw_request *request, char *to)
{
	struct bw_key key = { request->key, request->len };
	char *end = request->host_len < request->len ? put_url(key, request->host_len, to) :
						       put_host(key.bytes, key.len, to);

	*end = '\0';
	return end - to;
}

bool bw_next_prefix(struct bw_entry *rest, struct bw_entry *prefix)
{
	*prefix = *rest;
	if (rest->kind == BW_KEY || is_one_address(rest))
		return false;
	if (rest->kind == BW_IPV4) {
		prefix->v4 = bw_prefix4(rest->v4.first, bw_widest4(rest->v4, rest->v4.first));
		rest->v4.first = prefix->v4.last + 1;
		return prefix->v4.last != rest->v4.last;
	}
	prefix->v6 = bw_prefix6(rest->v6.first, bw_widest6(&rest->v6, rest->v6.first));
	rest->v6.first = bw_ip6_next(prefix->v6.last);
	return !bw_ip6_equal(prefix->v6.last, rest->v6.last);
}

u64 bw_count_prefixes(const struct bw_entry *entry)
{
	struct bw_entry rest = *entry, prefix;
	u64 count = 1;

	while (bw_next_prefix(&rest, &prefix))
		count++;
	return count;
}
