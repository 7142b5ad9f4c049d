// SPDX-License-Identifier: GPL-2.0-only
/* Names and URLs. The core's routine takes any request, while an entry must be well formed. */
#include "entry/idna.h"
#include "entry/parts.h"

/* Whether all bytes are those of names, in either case. */
static bool is_plain(struct bw_span host)
{
	u64 good = BW_TOPS;

	for (size_t at = 0; at < host.len; at += 8) {
		u64 word = bw_word_at(bw_span_bytes(host), at, host.len);

		good &= bw_word_in_name(word | bw_word_between(word, 'A', 'Z') >> 2);
	}
	return good == BW_TOPS;
}

static bool is_ascii(struct bw_span text)
{
	for (size_t at = 0; at < text.len; at++)
		if (text.text[at] & 0x80)
			return false;
	return true;
}

/* UTS 46 allows these, but before a name they are a bullet, a dash or a quotation mark. */
static bool opens_with_punctuation(struct bw_span host)
{
	static const char *const marks[] = {
		"•", "·", "◦", "▪", "●", "‣", "–", "—", "“", "„", "‘", "«",
	};

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (bw_span_starts(host, marks[i]))
			return true;
	return false;
}

static enum bw_parse_error to_punycode(struct bw_span *host, char *ascii)
{
	if (host->len > BW_UNICODE_MAX)
		return BW_LONG_NAME;
	/* UTS 46 allows the ideographic comma too, which would join two names into one. */
	if (opens_with_punctuation(*host) || bw_span_contains(*host, "、"))
		return BW_BAD_NAME;
	return bw_idna_to_ascii(host, ascii);
}

/* Returns the reason why the host of a key is not valid in an entry. */
static enum bw_parse_error check_name(const u8 *key, u32 len)
{
	struct bw_span name = { (const char *)key, len };

	if (!is_plain(name)) {
		if (bw_span_chop(&name, "%.") && is_plain(name))
			return BW_LONG_NAME;
		return bw_span_has(name, '*') ? BW_WILDCARD : BW_BAD_NAME;
	}
	/* No top-level domain starts with a digit, but "192.0.2.1-9" and "300.1.1.1" do. */
	if (bw_is_digit(*key))
		return BW_BAD_ADDRESS;
	while (name.len > BW_LABEL_MAX + 1)
		if (bw_span_cut(&name, '.').len > BW_LABEL_MAX)
			return BW_LONG_NAME;
	return BW_OK;
}

static enum bw_parse_error parse_ascii_name(struct bw_span text, bool exact,
					    struct bw_parsed *parsed)
{
	u8 *key = parsed->buffer->bytes;
	enum bw_parse_error reason;
	u32 len;

	if (!is_plain(text))
		return bw_span_has(text, '*') ? BW_WILDCARD : BW_BAD_NAME;
	len = bw_canon_host(bw_span_bytes(text), text.len, key);
	if (!len)
		return BW_BAD_NAME;
	if (*key == '[' || bw_is_digit(*key))
		return BW_BAD_ADDRESS;
	reason = text.len > BW_LABEL_MAX ? check_name(key, len) : BW_OK;
	if (reason)
		return reason;
	/* The key is shorter if it has dropped empty labels. */
	if (len != text.len + (text.text[text.len - 1] != '.'))
		return BW_BAD_NAME;
	if (exact)
		key[len++] = BLOOMWALL_KEY_EXACT;
	parsed->entry.kind = BW_KEY;
	parsed->entry.key = (struct bw_key){ key, len };
	parsed->from_url = false;
	return BW_OK;
}

enum bw_parse_error bw_parse_name(struct bw_span text, bool exact, struct bw_parsed *parsed)
{
	enum bw_parse_error reason = parse_ascii_name(text, exact, parsed);
	char ascii[BW_UNICODE_MAX];

	if (reason != BW_BAD_NAME || is_ascii(text))
		return reason;
	return to_punycode(&text, ascii) ?: parse_ascii_name(text, exact, parsed);
}

static enum bw_parse_error strip_user_and_port(struct bw_span *host)
{
	const char *at = memrchr(host->text, '@', host->len), *colon;
	struct bw_span port;
	u64 number;

	/* Browsers end the host at a backslash, and curl does not, so the host is ambiguous. */
	if (bw_span_has(*host, '\\'))
		return BW_BAD_URL;
	if (at)
		*host = bw_span_from(*host, at + 1 - host->text);
	colon = memrchr(host->text, ':', host->len);
	if (colon && host->text[host->len - 1] != ']') {
		port = bw_span_from(*host, colon + 1 - host->text);
		if (port.len && (!bw_span_number(port, &number) || number > U16_MAX))
			return BW_BAD_URL;
		host->len = colon - host->text;
	}
	if (bw_span_opens(*host, "["))
		return host->text[host->len - 1] == ']' ? BW_OK : BW_BAD_URL;
	return bw_span_has(*host, ':') ? BW_BAD_URL : BW_OK;
}

static struct bw_span unescape_once(struct bw_span text, char *to)
{
	size_t len = 0;

	for (size_t at = 0; at < text.len; at++) {
		int value = text.len - at >= 3 ? bw_escape_value(bw_span_bytes(text) + at) : -1;

		to[len++] = value < 0 ? text.text[at] : value;
		at += value < 0 ? 0 : 2;
	}
	return (struct bw_span){ to, len };
}

static enum bw_parse_error parse_odd_host(struct bw_span host, u8 *key, u32 *len)
{
	enum bw_parse_error reason = strip_user_and_port(&host);
	char unescaped[3 * BW_UNICODE_MAX], ascii[BW_UNICODE_MAX];
	struct bw_span unicode = host;

	if (reason)
		return reason;
	if (host.len <= sizeof(unescaped))
		unicode = unescape_once(host, unescaped);
	if (!is_ascii(unicode)) {
		reason = to_punycode(&unicode, ascii);
		if (reason)
			return reason;
		host = unicode;
		/* Their full-width forms are mapped to these, and would then split the host. */
		if (bw_span_until(host, "@:") < host.len)
			host.len = 0;
	}
	*len = bw_canon_host(bw_span_bytes(host), host.len, key);
	return BW_OK;
}

/* *plain tells whether the host needs no check of its bytes or its length. */
static enum bw_parse_error parse_request(struct bw_span text, struct bw_request *request,
					 struct bw_key_buffer *buffer, bool *plain)
{
	struct bw_span host, tail;
	enum bw_parse_error reason;
	u32 len = 0;

	host = bw_span_from(text, bw_canon_scheme(bw_span_bytes(text), text.len));
	tail = bw_span_from(host, bw_canon_authority(bw_span_bytes(host), host.len));
	host.len -= tail.len;
	*plain = host.len <= BW_LABEL_MAX && is_plain(host);
	if (likely(*plain)) {
		len = bw_canon_host(bw_span_bytes(host), host.len, buffer->bytes);
	} else {
		reason = parse_odd_host(host, buffer->bytes, &len);
		if (reason)
			return reason;
	}
	if (!len)
		return BW_BAD_URL;
	request->key = buffer->bytes;
	request->host_len = len;
	request->len = len + bw_canon_tail(bw_span_bytes(tail), tail.len, buffer->bytes + len,
					   sizeof(buffer->bytes) - len, NULL);
	return BW_OK;
}

enum bw_parse_error bw_parse_request(struct bw_span text, struct bw_request *request,
				     struct bw_key_buffer *buffer)
{
	bool plain;

	return parse_request(text, request, buffer, &plain);
}

static u32 count_byte(const u8 *bytes, u32 len, u8 byte)
{
	u32 count = 0;

	while (len--)
		count += bytes[len] == byte;
	return count;
}

/* A label or segment takes two bytes at least, so those of most URLs need no counting. */
static bool too_deep(const struct bw_request *url)
{
	static const u8 empty_last[] = { BLOOMWALL_KEY_PATH, BLOOMWALL_KEY_QUERY };
	const u8 *tail = url->key + url->host_len;
	u32 len = url->len - url->host_len;

	if (url->host_len > 2 * BLOOMWALL_MAX_URL_LABELS &&
	    count_byte(url->key, url->host_len, '.') > BLOOMWALL_MAX_URL_LABELS)
		return true;
	return len > 2 * BLOOMWALL_MAX_URL_SEGMENTS &&
	       count_byte(tail, len, BLOOMWALL_KEY_PATH) - !!memmem(tail, len, empty_last, 2) >
	       BLOOMWALL_MAX_URL_SEGMENTS;
}

enum bw_parse_error bw_parse_url(struct bw_span text, struct bw_parsed *parsed)
{
	u8 *key = parsed->buffer->bytes;
	struct bw_request url;
	enum bw_parse_error reason;
	bool plain;

	if (text.len > BLOOMWALL_MAX_URL)
		return BW_LONG_URL;
	reason = parse_request(text, &url, parsed->buffer, &plain);
	if (!reason && *key != '[' && (!plain || bw_is_digit(*key)))
		reason = check_name(key, url.host_len);
	if (reason)
		return reason;
	url.len -= key[url.len - 1] == BLOOMWALL_KEY_PATH;
	if (url.len == url.host_len && *key != '[')
		key[url.len++] = BLOOMWALL_KEY_EXACT;
	else if (url.len - strlen(".") + strlen("http://") > BLOOMWALL_MAX_URL)
		return BW_LONG_URL;
	else if (too_deep(&url))
		return BW_DEEP_URL;
	parsed->entry.kind = BW_KEY;
	parsed->entry.key = (struct bw_key){ key, url.len };
	parsed->from_url = true;
	return BW_OK;
}
