// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/address_text.h"
#include "core/util/prefix.h"
#include "entry/parts.h"
#include "entry/scan.h"

static bool is_letter_or_digit(char c)
{
	return bw_is_digit(c) || (bw_lower(c) >= 'a' && bw_lower(c) <= 'z');
}

/* Whether the text that follows is more of the same word, as in "1.2.3.4.5" or "1.2.3.4b". */
static bool goes_on(struct bw_span rest)
{
	bw_span_eat(&rest, ".");
	return rest.len && is_letter_or_digit(*rest.text);
}

/* "192.0.2[.]1" */
static size_t scan_defanged(struct bw_span text, u32 *address)
{
	struct bw_span rest = text;
	size_t len = 0;
	u8 plain[16];

	for (unsigned int dots = 0; rest.len && len < sizeof(plain); len++) {
		if (bw_is_digit(*rest.text)) {
			plain[len] = *rest.text;
			rest = bw_span_from(rest, 1);
		} else if (dots++ < 3 && (bw_span_eat(&rest, ".") || bw_span_eat(&rest, "[.]") ||
					  bw_span_eat(&rest, "(.)"))) {
			plain[len] = '.';
		} else {
			break;
		}
	}
	return len && bw_ip4_scan(plain, len, address) == len ? text.len - rest.len : 0;
}

static bool eat_address(struct bw_span *text, struct bw_entry *entry)
{
	size_t len = scan_defanged(*text, &entry->v4.first);

	entry->kind = BW_IPV4;
	entry->v4.last = entry->v4.first;
	if (!len) {
		len = bw_span_within(bw_span_first(*text, min_t(size_t, text->len, 48)),
				     "0123456789abcdefABCDEF:.");
		if (len && text->text[len - 1] == '.')
			len--;
		if (len > 2 && text->text[len - 1] == ':' && text->text[len - 2] != ':')
			len--;
		/* "::" and "a::b" are more often a program's than an address. */
		if (bw_span_until(bw_span_first(*text, len), "0123456789") == len ||
		    !bw_parse_address(bw_span_first(*text, len), entry))
			return false;
	}
	if (goes_on(bw_span_from(*text, len)))
		return false;
	*text = bw_span_from(*text, len);
	return true;
}

/* A netmask, or if it is not after a slash, Cisco's inverted one. Returns the length, or -1. */
static int eat_mask(struct bw_span *text, bool inverted_too)
{
	struct bw_span rest = *text;
	struct bw_entry entry;
	u32 mask;

	if (!eat_address(&rest, &entry) || entry.kind != BW_IPV4)
		return -1;
	mask = inverted_too && entry.v4.first >> 24 == 0 ? ~entry.v4.first : entry.v4.first;
	if (mask >> 24 != 0xff || (~mask & (~mask + 1)))
		return -1;
	*text = rest;
	return hweight32(mask);
}

static struct bw_span after_blanks(struct bw_span text)
{
	return bw_span_from(text, bw_span_within(text, " \t"));
}

/* Takes off what makes an address a prefix or a range. */
static enum bw_parse_error eat_extent(struct bw_span *text, struct bw_entry *entry)
{
	struct bw_span rest = *text;
	struct bw_entry last;
	int length = -1;

	if (bw_span_eat(&rest, "/") || bw_span_eat(&rest, "\\/")) {
		struct bw_span digits = bw_span_first(rest, bw_span_within(rest, "0123456789"));
		u64 number;

		if (!digits.len)
			return BW_OK;
		length = eat_mask(&rest, false);
		if (length < 0) {
			rest = bw_span_from(rest, digits.len);
			*text = rest;
			if (!bw_span_number(digits, &number) || goes_on(rest) ||
			    number > (entry->kind == BW_IPV4 ? 32 : 128))
				return BW_BAD_PREFIX;
			length = number;
		}
	} else {
		rest = after_blanks(rest);
		if (bw_span_eat(&rest, "-")) {
			rest = after_blanks(rest);
			if (!eat_address(&rest, &last) || last.kind != entry->kind)
				return BW_OK;
			*text = rest;
			if (entry->kind == BW_IPV4) {
				entry->v4.last = last.v4.last;
				return entry->v4.first > entry->v4.last ? BW_BAD_RANGE : BW_OK;
			}
			entry->v6.last = last.v6.last;
			return bw_ip6_less(entry->v6.last, entry->v6.first) ? BW_BAD_RANGE : BW_OK;
		}
		if (bw_span_eat(&rest, "netmask") || bw_span_eat(&rest, "mask"))
			rest = bw_span_from(rest, bw_span_within(rest, " \t=:"));
		length = entry->kind == BW_IPV4 ? eat_mask(&rest, true) : -1;
		if (length < 0)
			return BW_OK;
	}
	*text = rest;
	if (entry->kind == BW_IPV4)
		entry->v4 = bw_prefix4(entry->v4.first, length);
	else
		entry->v6 = bw_prefix6(entry->v6.first, length);
	return BW_OK;
}

enum bw_parse_error bw_scan_address(struct bw_span text, size_t *at, size_t limit,
				    struct bw_entry *entry)
{
	for (; *at < limit; ++*at) {
		struct bw_span before = bw_span_first(text, *at), rest = bw_span_from(text, *at);
		enum bw_parse_error reason = BW_OK;

		if (!bw_span_opens(rest, "0123456789abcdefABCDEF:"))
			continue;
		/* Not in the middle of a word, or of a longer dotted number. */
		if (bw_span_chop(&before, ".") ? before.len && bw_is_digit(before.text[before.len - 1]) :
		    before.len && (is_letter_or_digit(rest.text[-1]) || bw_span_chop(&before, "::")))
			continue;
		rest.len = min_t(size_t, rest.len, BW_SCAN_MAX);
		if (!eat_address(&rest, entry))
			continue;
		/* In a URL, a slash starts the path. */
		if (!bw_span_chop(&before, "://") && !bw_span_chop(&before, ":\\/\\/"))
			reason = eat_extent(&rest, entry);
		*at = rest.text - text.text;
		return reason;
	}
	return BW_NO_ADDRESS;
}

bool bw_scan_would_help(struct bw_span text)
{
	struct bw_entry entry;
	size_t at = 0;

	return !bw_scan_address(text, &at, text.len, &entry);
}
