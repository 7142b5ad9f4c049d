// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/prefix.h"
#include "entry/parts.h"

static bool eat_ip4(struct bw_span *text, u32 *address)
{
	size_t len = bw_ip4_scan(bw_span_bytes(*text), text->len, address);

	*text = bw_span_from(*text, len);
	return len;
}

static bool eat_ip6(struct bw_span *text, struct bw_ip6 *address)
{
	size_t len = bw_ip6_scan(bw_span_bytes(*text), text->len, address);

	*text = bw_span_from(*text, len);
	return len;
}

static bool eat_dash(struct bw_span *text)
{
	struct bw_span rest = bw_span_trim(*text);

	/* Word processors turn " - " into a longer dash. */
	if (!bw_span_eat(&rest, "-") && !bw_span_eat(&rest, "–") && !bw_span_eat(&rest, "—"))
		return false;
	*text = bw_span_trim(rest);
	return true;
}

static bool is_port(struct bw_span text)
{
	u64 port;

	return bw_span_eat(&text, ":") && bw_span_number(text, &port) && port <= U16_MAX;
}

/* Whether the text after a slash is a length and then another entry, as cat leaves them. */
static bool is_glued(struct bw_span text, u32 address)
{
	size_t digits = bw_span_within(text, "0123456789");
	struct bw_span rest = bw_span_from(text, digits);
	struct bw_ip6 ip6;
	u64 length;
	u32 ip4;

	/* A name may follow a prefix that ends in .0 and has no host bits. */
	if (digits <= 2 && bw_span_number(bw_span_first(text, digits), &length) && length >= 8 &&
	    length <= 24 && bw_prefix4(address, length).first == address &&
	    !bw_span_opens(rest, "./?#;") && bw_span_has(rest, '.'))
		return true;
	for (size_t at = 1; at <= min_t(size_t, digits, 2); at++) {
		rest = bw_span_from(text, at);
		if ((eat_ip4(&rest, &ip4) || eat_ip6(&rest, &ip6)) &&
		    bw_span_within(rest, "0123456789abcdefABCDEF.:/-") == rest.len)
			return true;
	}
	return false;
}

static enum bw_parse_error parse_mask4(struct bw_span text, struct bw_range4 *range)
{
	struct bw_span rest = text;
	u64 length;
	u32 mask;

	if (text.len <= 3 && bw_span_number(text, &length) && length <= 32) {
		*range = bw_prefix4(range->first, length);
		return BW_OK;
	}
	/* 0.0.0.0 is everything as a netmask, but one address as Cisco's wildcard mask. */
	if (eat_ip4(&rest, &mask) && !rest.len && mask && !(~mask & (~mask + 1))) {
		*range = bw_prefix4(range->first, hweight32(mask));
		return BW_OK;
	}
	/* Read as a URL, "192.0.2.0/24,note" would silently lose the prefix. */
	rest = bw_span_from(text, bw_span_within(text, "0123456789."));
	if (rest.len < text.len && bw_is_digit(*text.text) && bw_is_digit(rest.text[-1]) &&
	    (bw_span_opens(rest, ",;|#") || bw_span_starts(rest, BW_NO_BREAK_SPACE) ||
	     bw_span_starts(rest, BW_WIDE_COMMA) || bw_span_starts(rest, BW_WIDE_SPACE)))
		return BW_TRAILING_TEXT;
	if (!bw_span_starts(text, "255.") && is_glued(text, range->first))
		return BW_GLUED;
	return text.len && bw_span_within(text, "0123456789.,+-") == text.len ? BW_BAD_PREFIX :
										BW_BAD_SYNTAX;
}

static enum bw_parse_error parse_after4(struct bw_span rest, struct bw_range4 *range)
{
	range->last = range->first;
	if (!rest.len || is_port(rest))
		return BW_OK;
	if (bw_span_eat(&rest, "/"))
		return parse_mask4(rest, range);
	if (!eat_dash(&rest) || !eat_ip4(&rest, &range->last) || rest.len)
		return BW_BAD_SYNTAX;
	return range->first <= range->last ? BW_OK : BW_BAD_RANGE;
}

static enum bw_parse_error parse_after6(struct bw_span rest, struct bw_range6 *range)
{
	u64 length;

	range->last = range->first;
	if (!rest.len)
		return BW_OK;
	if (bw_span_eat(&rest, "/")) {
		if (!bw_span_number(rest, &length) || length > 128)
			return BW_BAD_PREFIX;
		*range = bw_prefix6(range->first, length);
		return BW_OK;
	}
	if (!eat_dash(&rest) || !eat_ip6(&rest, &range->last) || rest.len)
		return BW_BAD_ADDRESS;
	return bw_ip6_less(range->last, range->first) ? BW_BAD_RANGE : BW_OK;
}

/* Lists of bogons contain ::ffff:0:0/96, and do not mean all of IPv4 by it. */
static void unmap(struct bw_entry *entry, bool dotted)
{
	struct bw_range4 range = { entry->v6.first.lo, entry->v6.last.lo };

	if (!bw_ip6_is_mapped(entry->v6.first) || !bw_ip6_is_mapped(entry->v6.last))
		return;
	if (range.first == range.last || (dotted && range.last - range.first != U32_MAX)) {
		entry->kind = BW_IPV4;
		entry->v4 = range;
	}
}

static enum bw_parse_error parse_ip6(struct bw_span text, struct bw_entry *entry)
{
	struct bw_span rest = text;
	bool bracket = bw_span_eat(&rest, "[");
	enum bw_parse_error reason;

	if (!eat_ip6(&rest, &entry->v6.first))
		return BW_BAD_SYNTAX;
	if (bracket && (!bw_span_eat(&rest, "]") || (rest.len && !is_port(rest))))
		return BW_BAD_SYNTAX;
	entry->kind = BW_IPV6;
	reason = parse_after6(bw_span_first(rest, bracket ? 0 : rest.len), &entry->v6);
	if (!reason)
		unmap(entry, bw_span_has(text, '.'));
	return reason;
}

enum bw_parse_error bw_parse_addresses(struct bw_span text, struct bw_parsed *parsed)
{
	parsed->from_url = false;
	if (!eat_ip4(&text, &parsed->entry.v4.first))
		return parse_ip6(text, &parsed->entry);
	parsed->entry.kind = BW_IPV4;
	return parse_after4(text, &parsed->entry.v4);
}

bool bw_parse_address(struct bw_span text, struct bw_entry *entry)
{
	if (eat_ip4(&text, &entry->v4.first)) {
		entry->kind = BW_IPV4;
		entry->v4.last = entry->v4.first;
	} else if (eat_ip6(&text, &entry->v6.first)) {
		entry->kind = BW_IPV6;
		entry->v6.last = entry->v6.first;
		unmap(entry, false);
	} else {
		return false;
	}
	return !text.len;
}

bool bw_address_of_text(const char *text, struct bw_address *address)
{
	struct bw_entry entry;

	if (!bw_parse_address(bw_string_span(text), &entry))
		return false;
	address->len = entry.kind == BW_IPV4 ? sizeof(entry.v4.first) : sizeof(entry.v6.first);
	if (entry.kind == BW_IPV4)
		put_unaligned_be32(entry.v4.first, address->bytes);
	else
		bw_ip6_store(entry.v6.first, address->bytes);
	return true;
}
