// SPDX-License-Identifier: GPL-2.0-only
/* One entry to a line, with a count or a comment after it: addresses, names and URLs. */
#include "core/address_text.h"
#include "read/reader.h"

struct plain_line {
	struct bw_span entry;
	bool doubtful;		/* ADDRESS/digits, which may be a prefix or a URL */
};

/* In a URL, '#' and ';' start no comment. */
static struct bw_span before_comment(struct bw_span word)
{
	struct bw_span start = bw_span_first(word, bw_span_until(word, "#;"));
	struct bw_span after = bw_span_from(word, start.len);

	/* "a.example##.ad" hides a part of a page, and must stay unreadable. */
	if (bw_span_eat(&after, "#") && bw_span_opens(after, "#@?$%"))
		return word;
	return start;
}

static enum bw_fault parse_word(struct bw_span *word, struct bw_parsed *parsed, bool *commented)
{
	enum bw_fault fault = bw_parse_any(*word, parsed);
	struct bw_span start;

	if (likely(!fault) && !(parsed->from_url && bw_is_digit(*word->text)))
		return BW_OK;
	start = before_comment(*word);
	if (start.len == word->len)
		return fault;
	fault = bw_parse_any(start, parsed);
	if (fault ? fault == BW_BAD_PREFIX : !parsed->from_url) {
		*commented = true;
		*word = start;
		return fault;
	}
	return bw_parse_any(*word, parsed);
}

/* Whether the rest of a line is no more than a count and a comment. */
static bool ends_line(struct bw_span rest)
{
	u64 count;

	return bw_is_end(rest) || (bw_span_number(bw_span_word(&rest), &count) && bw_is_end(rest));
}

/* A range with blanks around its dash, or a URL with spaces, which cutting short would widen. */
static enum bw_fault parse_spaced(struct bw_span line, struct bw_parsed *parsed,
				  struct plain_line *plain)
{
	struct bw_span rest = line;

	if (parsed->from_url) {
		plain->entry = bw_span_word(&rest);
		while (!bw_is_end(rest) && rest.text[-1] != '\t') {
			struct bw_span word = bw_span_word(&rest);

			if (bw_span_contains(word, "://"))
				return BW_TRAILING_TEXT;
			plain->entry.len = word.text + word.len - line.text;
		}
	} else {
		plain->entry = bw_span_trim(bw_span_first(line, bw_span_until(line, "#;")));
		rest.len = 0;
	}
	if (!ends_line(rest) || bw_parse_any(plain->entry, parsed))
		return BW_TRAILING_TEXT;
	return BW_OK;
}

static bool is_doubtful(struct bw_span word)
{
	u32 address;

	return bw_span_has(word, '/') && bw_ip4_scan(bw_span_bytes(word), word.len, &address);
}

static enum bw_fault parse_line(struct bw_span line, struct bw_parsed *parsed,
				struct plain_line *plain)
{
	struct bw_span rest = line;
	bool commented = false;
	enum bw_fault fault;

	plain->entry = bw_span_word(&rest);
	fault = parse_word(&plain->entry, parsed, &commented);
	if (fault ? fault == BW_BAD_PREFIX : parsed->entry.kind == BW_IPV4)
		plain->doubtful = is_doubtful(plain->entry);
	if (likely(!rest.len) || commented)
		return fault;
	if (fault)
		return fault == BW_BARE_WORD && !bw_is_end(rest) ? BW_BAD_SYNTAX : fault;
	if ((!parsed->from_url || rest.text[-1] == '\t') && ends_line(rest))
		return BW_OK;
	return parse_spaced(line, parsed, plain);
}

static bool plain_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct plain_line plain = {};

	return !parse_line(line, &reader->parsed, &plain);
}

/* The doubtful word is read whole, with any ';' or '#'. */
static enum bw_fault emit_as_url(struct bw_reader *reader, struct bw_span line)
{
	reader->parsed.entry.exception = false;
	return bw_parse_url(bw_span_word(&line), &reader->parsed) ?: bw_emit(reader);
}

/*
 * What bloomwall prints must read back even if it is mostly URLs. There, prefixes have no host
 * bits and come before all URLs or have a count, and each URL starts with "http://".
 */
static bool is_mostly_urls(const struct bw_evidence *evidence)
{
	return evidence->urls > evidence->others &&
	       (evidence->foreign || evidence->last_doubt > evidence->first_url);
}

static void note_doubt(struct bw_reader *reader, struct bw_span line, struct bw_span word,
		       enum bw_fault fault)
{
	char printed[BW_TEXT_MAX];

	reader->evidence.others++;
	if (!bw_span_has(line, '\t'))
		reader->evidence.last_doubt = reader->number;
	if (fault || bw_format_entry(&reader->parsed.entry, printed) != word.len ||
	    memcmp(printed, word.text, word.len))
		reader->evidence.foreign = true;
}

static void note_url(struct bw_reader *reader, struct bw_span line)
{
	if (!reader->evidence.urls++)
		reader->evidence.first_url = reader->number;
	if (!reader->evidence.foreign && !reader->parsed.entry.exception)
		reader->evidence.foreign = line.len < 7 || memcmp(line.text, "http://", 7);
}

static enum bw_fault plain_read(struct bw_reader *reader, struct bw_span line)
{
	struct plain_line plain = {};
	enum bw_fault fault = parse_line(line, &reader->parsed, &plain);

	if (plain.doubtful && fault != BW_TRAILING_TEXT && !reader->member->of_addresses) {
		if (!reader->again) {
			note_doubt(reader, line, plain.entry, fault);
			return bw_hold(reader);
		}
		if (is_mostly_urls(&reader->evidence))
			return emit_as_url(reader, line);
	} else if (unlikely(fault)) {
		/* No comment is an entry, so the usual line is spared this test. */
		return bw_is_comment(line) ? BW_OK : fault;
	} else if (reader->parsed.from_url) {
		note_url(reader, line);
	} else {
		reader->evidence.others++;
	}
	return fault ?: bw_emit(reader);
}

static enum bw_fault urls_read(struct bw_reader *reader, struct bw_span line)
{
	struct plain_line plain = {};
	enum bw_fault fault = parse_line(line, &reader->parsed, &plain);

	if (plain.doubtful && fault != BW_TRAILING_TEXT)
		return emit_as_url(reader, line);
	return fault ?: bw_emit(reader);
}

const struct bw_format bw_plain_format = {
	.name = "plain",
	.aliases = "text ip ips cidr netset firehol spamhaus counted ipsum names domains wildcard",
	.comments = "",
	.mixes = true,
	.recognise = plain_recognise,
	.read = plain_read,
};

const struct bw_format bw_urls_format = {
	.name = "urls",
	.aliases = "url",
	.comments = "#;!",
	.read = urls_read,
};
