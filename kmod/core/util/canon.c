// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/ascii.h"
#include "core/util/canon.h"

/*
 * The fast path, for a tail that starts with a slash, has nothing to escape or unescape, and has no
 * segment that is empty or starts with a dot. Only its separators have to be replaced by markers.
 * Returns false for any other tail. It writes up to len + 7 bytes.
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

/*
 * Unescapes repeatedly, but in a single pass: each escape is decoded as soon as its last byte is
 * written.
 */
static u32 unescape(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated)
{
	size_t at = len && *text == '/';
	u32 out = 1;

	to[0] = '/';
	for (; at < len && text[at] != '#'; at++) {
		if (text[at] == '\t' || text[at] == '\r' || text[at] == '\n')
			continue;
		if (out == room) {
			*truncated = true;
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

/* As in RFC 3986, and therefore in clients, ".." also removes an empty segment. */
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

/*
 * Escapes the tail and inserts its markers, in place and from the end. It keeps only as much as
 * fits in room.
 */
static u32 escape_and_mark(u8 *tail, u32 path_len, u32 len, u32 room, bool *truncated)
{
	u32 at, out = 0, kept = 0, size = 0;

	for (at = 0; at < len; at++) {
		out += bw_needs_escape(tail[at]) ? 3 : 1;
		if (out > room) {
			*truncated = true;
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

static u32 any_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated)
{
	u32 end = unescape(text, len, to, room, truncated);
	const u8 *query = memchr(to, '?', end);
	u32 path_len = query ? (u32)(query - to) : end;
	u32 query_len = *truncated ? 0 : end - path_len;

	if (*truncated && !query)
		path_len = through_last_slash(to, path_len);
	path_len = join_slashes(to, resolve_dots(to, path_len));
	if (query_len)
		memmove(to + path_len, query, query_len);
	return escape_and_mark(to, path_len, path_len + query_len, room, truncated);
}

/**
 * bw_canon_tail() - convert the path and query of a URL to their part of a key
 * @text: the text, which need not end with a zero
 * @len: its length
 * @to: receives the key
 * @room: the size of @to, at least 1
 * @truncated: if not NULL, receives whether something was left out
 *
 * "/a//b/../%63?q#top" gives "<PATH>a<PATH>c<QUERY>q", and "" gives "<PATH>".
 *
 * If the result does not fit, the whole query is left out, and if necessary the last segments of
 * the path. The rest can still match as a prefix. Nothing that an entry could match is lost if
 * @room is greater than both @len and BLOOMWALL_MAX_KEY.
 *
 * Return: the length, which is at least 1.
 */
u32 bw_canon_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated)
{
	bool ignored;

	truncated = truncated ?: &ignored;
	*truncated = false;
	if (len && len + 7 <= room && *text == '/' && mark_clean(text, len, to))
		return len;
	return any_tail(text, len, to, room, truncated);
}

/**
 * bw_canon_scheme() - find the scheme at the start of a URL
 * @text: the text, which need not end with a zero
 * @len: its length
 *
 * Return: the length of a leading "scheme://", or 0.
 */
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

/**
 * bw_canon_authority() - find the end of a URL's authority
 * @text: the URL after its scheme
 * @len: its length
 *
 * Return: the length of the user, host and port at the start of @text.
 */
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

/**
 * bw_canon_url() - convert a whole URL, with or without a scheme, to a request
 * @text: the text, which need not end with a zero
 * @len: its length
 * @to: receives the key
 * @room: the size of @to, greater than BW_HOST_ROOM
 * @truncated: if not NULL, receives whether something was left out
 *
 * Return: the request, whose key is @to. Its host_len is 0 if the URL has no host.
 */
struct bw_request bw_canon_url(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated)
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
						room - host_len, truncated),
	};
}
