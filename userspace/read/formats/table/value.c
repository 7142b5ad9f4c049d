// SPDX-License-Identifier: GPL-2.0-only
#include "read/formats/table/value.h"
#include "read/parser/section.h"
#include "read/parser/where.h"

#define SEPARATORS " \t\r\n,;|"
#define PAIR_MAX 128

static enum bw_parse_error emit(struct bw_reader *reader, enum bw_parse_error reason,
				enum bw_intent intent)
{
	if (intent == BW_INTENT_OFF)
		return BW_DISABLED;
	if (intent == BW_INTENT_UNCLEAR)
		return BW_UNCLEAR;
	reader->parsed.entry.exception |= intent == BW_INTENT_ALLOW;
	if (!reason)
		return bw_emit(reader);
	return reader->parsed.entry.exception ? bw_skip_exception(reader, reason) : reason;
}

static struct bw_span next_piece(struct bw_span *text)
{
	struct bw_span piece = bw_span_first(*text, bw_span_until(*text, SEPARATORS));

	*text = bw_span_from(*text, piece.len);
	*text = bw_span_from(*text, bw_span_within(*text, SEPARATORS));
	return piece;
}

/* Whether it is several entries. A URL may have the separators in it, so it must be the last. */
static bool is_several(struct bw_reader *reader, struct bw_span text)
{
	if (bw_span_starts(text, "http") && !bw_span_has(text, ' ') && !bw_span_has(text, '\n'))
		return false;
	if (bw_span_until(text, SEPARATORS) == text.len || bw_span_starts(text, "0.0.0.0 ") ||
	    bw_span_starts(text, "127.0.0.1 "))
		return false;
	while (text.len) {
		struct bw_span piece = next_piece(&text);

		if (bw_parse_any(piece, &reader->parsed) || bw_span_starts(piece, "255."))
			return false;
		if (reader->parsed.from_url && text.len &&
		    !(bw_is_one_of(text.text[-1], " \t\n") && bw_span_starts(text, "http")))
			return false;
	}
	return true;
}

static struct bw_span without_note(struct bw_span text)
{
	if (!bw_span_has(text, ' '))
		return text;
	for (size_t at = 0; at < text.len; at++) {
		struct bw_span rest = bw_span_from(text, at);

		if (*rest.text == ' ' &&
		    (bw_span_starts(rest, " #") || bw_span_starts(rest, " //") ||
		     (bw_span_starts(rest, " (") && text.text[text.len - 1] == ')') ||
		     (bw_span_starts(rest, " - ") &&
		      !bw_span_has(bw_span_from(rest, 3), '.') && !bw_span_has(rest, ':'))))
			return bw_span_trim(bw_span_first(text, at));
		if (bw_span_starts(rest, " - "))
			break;
	}
	return text;
}

static enum bw_parse_error parse_value(struct bw_span text, enum bw_value_type type,
				       struct bw_parsed *parsed)
{
	enum bw_parse_error reason;

	/* The URL routine would drop these, and join what they separate. */
	if (bw_span_has(text, '\n') || bw_span_has(text, '\r'))
		return BW_TRAILING_TEXT;
	reason = bw_parse_any(text, parsed);
	if (type == BW_TYPE_URL && bw_span_has(text, '/') && !parsed->entry.exception &&
	    (reason ? reason == BW_BAD_PREFIX : parsed->entry.kind == BW_IPV4))
		return bw_parse_url(text, parsed);
	/* "192.0.2.0/24 office" is no URL. */
	if (!reason && parsed->from_url && type != BW_TYPE_URL && bw_span_has(text, ' ')) {
		struct bw_parsed prefix;

		if (!bw_parse_addresses(bw_span_word(&text), &prefix))
			return BW_TRAILING_TEXT;
	}
	return reason;
}

/* STIX: [ipv4-addr:value = '192.0.2.1' OR domain-name:value = 'a.example'] */
static enum bw_parse_error read_stix(struct bw_reader *reader, struct bw_span text,
				     enum bw_intent intent)
{
	enum bw_parse_error result = BW_OK;

	if (bw_span_contains(text, " AND ") || bw_span_contains(text, " FOLLOWEDBY "))
		return emit(reader, BW_NARROW_RULE, intent);
	while (bw_span_has(text, '\'')) {
		struct bw_span test = bw_span_trim(bw_span_cut(&text, '\''));
		struct bw_span value = bw_span_cut(&text, '\'');
		enum bw_parse_error reason = BW_OTHER_TYPE;

		if (bw_span_chop(&test, "=") || bw_span_chop(&test, "issubset")) {
			test = bw_span_trim(test);
			if (bw_span_chop(&test, "url:value"))
				reason = parse_value(value, BW_TYPE_URL, &reader->parsed);
			else if (bw_span_chop(&test, "v4-addr:value") ||
				 bw_span_chop(&test, "v6-addr:value") ||
				 bw_span_chop(&test, "domain-name:value"))
				reason = parse_value(value, BW_TYPE_NETWORK, &reader->parsed);
		}
		result = emit(reader, reason, intent) ?: result;
	}
	return result;
}

enum bw_parse_error bw_read_value(struct bw_reader *reader, struct bw_span text,
				  enum bw_value_type type,
				  enum bw_intent intent)
{
	enum bw_parse_error reason = BW_OK;

	reader->parsed.entry.exception = false;
	if (type == BW_TYPE_OTHER)
		return BW_OTHER_TYPE;
	if (type == BW_TYPE_PATTERN)
		return emit(reader, BW_KEYWORD, intent);
	if (text.len > BW_LINE_MAX)
		return emit(reader, BW_LONG_LINE, intent);
	if (bw_span_opens(text, "[") && bw_span_has(text, '\''))
		return read_stix(reader, text, intent);
	if (type == BW_TYPE_WITH_PORT)
		text = bw_span_first(text, bw_span_until(text, "|"));
	if (!is_several(reader, text))
		return emit(reader, parse_value(without_note(text), type, &reader->parsed), intent);
	while (text.len)
		reason = emit(reader, parse_value(next_piece(&text), type, &reader->parsed), intent) ?: reason;
	return reason;
}

bool bw_parse_bound(struct bw_span text, struct bw_entry *entry)
{
	u64 number;

	if (!bw_span_number(text, &number))
		return bw_parse_address(text, entry);
	entry->kind = BW_IPV4;
	entry->v4 = (struct bw_range4){ number, number };
	return number <= U32_MAX;
}

enum bw_parse_error bw_parse_pair(struct bw_span first, struct bw_span second,
				  enum bw_field_role role,
				  struct bw_parsed *parsed)
{
	struct bw_entry *entry = &parsed->entry, last;
	char text[PAIR_MAX];
	int len;

	entry->exception = false;
	parsed->from_url = false;
	if (!second.len)
		return bw_parse_addresses(first, parsed);
	if (role == BW_ROLE_MASK) {
		bw_span_eat(&second, "/");
		if (first.len + second.len + 2 > sizeof(text))
			return BW_BAD_ADDRESS;
		len = sprintf(text, "%.*s/%.*s", (int)first.len, first.text, (int)second.len,
			      second.text);
		return bw_parse_addresses((struct bw_span){ text, len }, parsed);
	}
	if (!bw_parse_bound(first, entry) || !bw_parse_bound(second, &last) ||
	    entry->kind != last.kind)
		return BW_BAD_ADDRESS;
	if (entry->kind == BW_IPV4) {
		entry->v4.last = last.v4.last;
		return entry->v4.first <= entry->v4.last ? BW_OK : BW_BAD_RANGE;
	}
	entry->v6.last = last.v6.last;
	return bw_ip6_less(entry->v6.last, entry->v6.first) ? BW_BAD_RANGE : BW_OK;
}

enum bw_parse_error bw_read_pair(struct bw_reader *reader, struct bw_span first,
				 struct bw_span second,
				 enum bw_field_role role, enum bw_intent intent)
{
	return emit(reader, bw_parse_pair(first, second, role, &reader->parsed), intent);
}

bool bw_apply_section(struct bw_reader *reader, enum bw_intent *intent, u32 *met)
{
	const struct bw_section *section = &reader->section;
	bool allows = false;

	if (!reader->member->options->nr_where) {
		if (!*intent && !bw_section_enter(reader, &allows))
			return false;
		*intent = allows ? BW_INTENT_ALLOW : *intent;
		return true;
	}
	reader->section.has_entries = true;
	if (*section->name && bw_where_key(reader, bw_string_span("section")))
		*met |= bw_where_test(reader, "section", bw_string_span(section->name));
	else if (!*intent && section->verdict != BW_SECTION_BLOCKS)
		*intent = section->verdict == BW_SECTION_ALLOWS ? BW_INTENT_ALLOW : BW_INTENT_UNCLEAR;
	return true;
}

bool bw_is_mask(struct bw_span text)
{
	struct bw_entry entry;
	u64 length;

	bw_span_eat(&text, "/");
	if (bw_span_number(text, &length))
		return length <= 128;
	return bw_span_starts(text, "255.") && bw_parse_address(text, &entry) &&
	       !(~entry.v4.first & (~entry.v4.first + 1));
}

bool bw_looks_like_range(struct bw_span first, struct bw_span last)
{
	struct bw_parsed parsed;
	const struct bw_entry *entry = &parsed.entry;

	if (!last.len || bw_parse_pair(first, last, BW_ROLE_LAST, &parsed))
		return false;
	if (entry->kind == BW_IPV6)
		return entry->v6.first.lo % 16 == 0 && entry->v6.last.lo % 16 == 15;
	if (entry->v4.last - entry->v4.first < 256)
		return entry->v4.first % 4 == 0 && entry->v4.last % 4 == 3;
	return entry->v4.first % 256 == 0 && entry->v4.last % 256 == 255;
}
