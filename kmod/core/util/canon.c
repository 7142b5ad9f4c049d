// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/ascii.h"
#include "core/util/canon.h"

/*
 * Nearly every tail: it starts with a slash, has nothing to escape or unescape, and no segment
 * that is empty or starts with a dot. Then only its markers change. Writes up to len + 7 bytes.
 */
static bool mark_clean(const u8 *text, size_t len, u8 *to)
{
	u64 bad = 0, in_path = BW_TOPS, slashes = 0;
	size_t at;

	for (at = 0; at < len; at += 8) {
		u64 word = bw_word_at(text, at, len), follows = slashes >> 56;
		u64 query = bw_word_equals(word, '?') & in_path;

		query &= -query;
		slashes = bw_word_equals(word, '/') & in_path & (query - 1);
		follows |= slashes << 8;
		bad |= bw_word_needs_escape(word) | (follows & bw_word_between(word, '.', '/'));
		word -= (slashes >> 7) * ('/' - BLOOMWALL_KEY_PATH);
		word -= (query >> 7) * ('?' - BLOOMWALL_KEY_QUERY);
		put_unaligned_le64(word, to + at);
		in_path = query ? 0 : in_path;
	}
	return !bad;
}

/* Unescapes again and again, in one pass: an escape is undone as soon as its end is written. */
static u32 unescape(const u8 *text, size_t len, u8 *to, u32 room, bool *cut)
{
	size_t at = len && *text == '/';
	u32 out = 1;

	to[0] = '/';
	for (; at < len && text[at] != '#'; at++) {
		if (text[at] == '\t' || text[at] == '\r' || text[at] == '\n')
			continue;
		if (out == room) {
			*cut = true;
			break;
		}
		to[out++] = text[at];
		while (out > 3 && bw_escape_value(to + out - 3) >= 0) {
			to[out - 3] = bw_escape_value(to + out - 3);
			out -= 2;
		}
	}
	return out;
}

static u32 through_last_slash(const u8 *path, u32 len)
{
	while (path[len - 1] != '/')
		len--;
	return len;
}

/* As in RFC 3986 and so in clients, ".." removes an empty segment like any other. */
static u32 resolve_dots(u8 *path, u32 len)
{
	u32 at = 1, out = 1;

	while (at < len) {
		u32 start = at, dots = 0;

		for (; at < len && path[at] != '/'; at++)
			dots += path[at] == '.';
		if (dots != at - start || dots > 2)
			dots = 0;
		at += at < len;
		if (!dots) {
			while (start < at)
				path[out++] = path[start++];
		} else if (dots == 2 && out > 1) {
			out = through_last_slash(path, out - 1);
		}
	}
	return out;
}

static u32 join_slashes(u8 *path, u32 len)
{
	u32 at, out = 1;

	for (at = 1; at < len; at++)
		if (path[at] != '/' || path[out - 1] != '/')
			path[out++] = path[at];
	return out;
}

/* Escapes in place, from the end, as much as room can take. */
static u32 escape_and_mark(u8 *tail, u32 path_len, u32 len, u32 room, bool *cut)
{
	u32 at, out = 0, kept = 0, size = 0;

	for (at = 0; at < len; at++) {
		out += bw_needs_escape(tail[at]) ? 3 : 1;
		if (out > room) {
			*cut = true;
			break;
		}
		if (at + 1 == len || at + 1 == path_len || (at < path_len && tail[at] == '/')) {
			kept = at + 1;
			size = out;
		}
	}
	for (at = kept, out = size; at--;) {
		u8 c = tail[at];

		out -= bw_needs_escape(c) ? 3 : 1;
		if (bw_needs_escape(c))
			bw_put_escape(c, tail + out);
		else if (at == path_len)
			tail[out] = BLOOMWALL_KEY_QUERY;
		else
			tail[out] = at < path_len && c == '/' ? BLOOMWALL_KEY_PATH : c;
	}
	return size;
}

static u32 any_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *cut)
{
	u32 end = unescape(text, len, to, room, cut);
	const u8 *query = memchr(to, '?', end);
	u32 path_len = query ? (u32)(query - to) : end;
	u32 query_len = *cut ? 0 : end - path_len;

	if (*cut && !query)
		path_len = through_last_slash(to, path_len);
	path_len = join_slashes(to, resolve_dots(to, path_len));
	if (query_len)
		memmove(to + path_len, query, query_len);
	return escape_and_mark(to, path_len, path_len + query_len, room, cut);
}

u32 bw_canon_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *cut)
{
	bool ignored;

	cut = cut ?: &ignored;
	*cut = false;
	if (len && len + 7 <= room && *text == '/' && mark_clean(text, len, to))
		return len;
	return any_tail(text, len, to, room, cut);
}

size_t bw_canon_scheme(const u8 *text, size_t len)
{
	size_t at;

	if (len >= 8 && !memcmp(text, "https://", 8))
		return 8;
	if (len >= 7 && !memcmp(text, "http://", 7))
		return 7;
	for (at = 0; at < len; at++) {
		u8 c = bw_lower(text[at]);

		if ((c < 'a' || c > 'z') && !(at && (bw_is_digit(c) || c == '+' || c == '-')))
			break;
	}
	return at && len - at >= 3 && !memcmp(text + at, "://", 3) ? at + 3 : 0;
}

size_t bw_canon_authority(const u8 *text, size_t len)
{
	size_t at;

	for (at = 0; at < len; at += 8) {
		u64 word = bw_word_at(text, at, len), low = word & ~BW_TOPS;
		u64 ends = ~word & (bw_word_equals(low, '/') | bw_word_equals(low, '?') |
				    bw_word_equals(low, '#'));

		if (ends)
			return at + __ffs64(ends) / 8;
	}
	return len;
}

struct bw_request bw_canon_url(const u8 *text, size_t len, u8 *to, u32 room, bool *cut)
{
	size_t host, tail;
	u32 host_len;

	for (; len && *text <= ' '; len--)
		text++;
	while (len && text[len - 1] <= ' ')
		len--;
	host = bw_canon_scheme(text, len);
	tail = host + bw_canon_authority(text + host, len - host);
	host_len = bw_canon_host(text + host, tail - host, to);
	return (struct bw_request){
		.key = to,
		.host_len = host_len,
		.len = host_len + bw_canon_tail(text + tail, len - tail, to + host_len,
						room - host_len, cut),
	};
}
