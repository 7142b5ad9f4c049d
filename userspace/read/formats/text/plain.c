// SPDX-License-Identifier: GPL-2.0-only
/*
 * Addresses, names and URLs. The usual line is one entry, with perhaps a count or a comment, and
 * is read here. Any other goes to prose.c, or to section.c if it has no entry.
 */
#include "core/util/address_text.h"
#include "core/util/prefix.h"
#include "read/formats/text/prose.h"
#include "read/parser/phrase.h"
#include "read/parser/reader.h"
#include "read/parser/section.h"

extern const struct bw_format bw_urls_format;

/* Whether the rest of a line is a count, or a comment that holds no verdict and no entries. */
static bool is_simple_end(struct bw_span rest)
{
	u64 count;

	if (!bw_span_opens(rest, "#;"))
		return bw_span_number(rest, &count);
	return !bw_span_has(bw_span_from(rest, 1), ';') && !bw_comment_allows(rest);
}

/* Returns whether it is a usual line, and then leaves its entry in parsed. */
static __always_inline bool parse_usual(struct bw_span line, struct bw_parsed *parsed,
					struct bw_span *word)
{
	struct bw_span rest = line;

	*word = bw_span_word(&rest);
	if (unlikely(bw_parse_any(*word, parsed)))
		return false;
	if (parsed->from_url &&
	    ((rest.len && rest.text[-1] != '\t') ||
	     (unlikely(bw_prose_may_split(*word)) && bw_prose_url_len(*word) < word->len)))
		return false;
	return likely(!rest.len) || is_simple_end(rest);
}

/* ADDRESS/digits, which may be a prefix or a URL. */
static bool is_doubtful(struct bw_span word, const struct bw_parsed *parsed,
			enum bw_parse_error reason)
{
	u32 address;

	return (reason ? reason == BW_BAD_PREFIX : parsed->entry.kind == BW_IPV4) &&
	       bw_span_has(word, '/') && bw_ip4_scan(bw_span_bytes(word), word.len, &address);
}

static bool plain_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_prose prose;
	struct bw_span word;

	if (parse_usual(line, &reader->parsed, &word))
		return true;
	if (!bw_prose_parse(line, &reader->parsed, &prose) && bw_prose_next(&prose, &word))
		return !bw_parse_any(word, &reader->parsed) || prose.reason;
	reader->parsed.entry.kind = BW_KEY;
	reader->parsed.from_url = false;
	return bw_is_heading(line);
}

/* The doubtful word is read whole, with any ';' or '#'. */
static enum bw_parse_error emit_as_url(struct bw_reader *reader, struct bw_span word, bool allows)
{
	reader->parsed.entry.exception = allows;
	return bw_parse_url(word, &reader->parsed) ?: bw_emit(reader);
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
		       enum bw_parse_error reason)
{
	char printed[BW_TEXT_MAX];

	reader->evidence.others++;
	if (!bw_span_has(line, '\t'))
		reader->evidence.last_doubt = reader->number;
	if (reason || bw_format_entry(&reader->parsed.entry, printed) != word.len ||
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

/* Whether ADDRESS/digits must wait for the end of the text to show what it is. */
static bool must_wait(const struct bw_reader *reader)
{
	return !reader->member->of_addresses && !reader->again && reader->format != &bw_urls_format;
}

static bool is_among_urls(const struct bw_reader *reader)
{
	return reader->format == &bw_urls_format || (reader->again && is_mostly_urls(&reader->evidence));
}

/* For a word that has been parsed, with this result. */
static __always_inline enum bw_parse_error read_entry(struct bw_reader *reader, struct bw_span line,
						      struct bw_span word, enum bw_parse_error reason, bool allows)
{
	if (is_doubtful(word, &reader->parsed, reason)) {
		if (must_wait(reader) && !allows) {
			note_doubt(reader, line, word, reason);
			return bw_defer(reader);
		}
		if (is_among_urls(reader))
			return emit_as_url(reader, word, allows);
	}
	if (reason)
		return reason;
	reader->parsed.entry.exception |= allows;
	if (reader->parsed.from_url)
		note_url(reader, line);
	else
		reader->evidence.others += !reader->again;
	return bw_emit(reader);
}

/* A line that waited has been through this already. */
static bool enter_section(struct bw_reader *reader, bool *allows)
{
	return reader->again || bw_section_enter(reader, allows);
}

/* Each of several is what it seems to be: a line of prefixes is no URL. */
static enum bw_parse_error read_several(struct bw_reader *reader, struct bw_prose *prose,
					struct bw_span word)
{
	do {
		if (bw_parse_any(word, &reader->parsed))
			continue;
		reader->parsed.entry.exception |= prose->allows;
		bw_emit(reader);
	} while (bw_prose_next(prose, &word));
	return prose->reason;
}

/* "allow 0.0.0.0/0" after some rules is the default, and as an exception would cancel them all. */
static bool is_everything(const struct bw_entry *entry)
{
	return entry->kind != BW_KEY && !bw_prefix_length(entry);
}

static noinline enum bw_parse_error read_unusual(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span rest = line, word = bw_span_word(&rest), whole = word;
	struct bw_parsed *parsed = &reader->parsed;
	struct bw_prose prose;
	enum bw_parse_error reason = bw_prose_parse(line, parsed, &prose);

	word.len = bw_span_until(word, "#;");
	if (reason && !(reason == BW_BAD_PREFIX && bw_is_digit(*line.text) && bw_is_end(rest))) {
		if (bw_section_line(reader, line))
			return BW_OK;
		prose.allows |= reason == BW_UNCLEAR || bw_span_starts(line, "@@") ||
				reader->section.verdict == BW_SECTION_ALLOWS;
		return prose.allows ? bw_skip_exception(reader, reason) : reason;
	}
	if (!enter_section(reader, &prose.allows))
		return BW_OK;
	if (!reason) {
		bw_prose_next(&prose, &word);
		if (prose.entries.len)
			return read_several(reader, &prose, word);
	}
	reason = bw_parse_any(word, parsed);
	if (!reason && prose.allows && is_everything(&parsed->entry))
		return BW_NOT_BLOCKING;
	if (is_doubtful(word, parsed, reason) && is_among_urls(reader) &&
	    whole.len > word.len && !memcmp(whole.text, word.text, word.len))
		return emit_as_url(reader, whole, prose.allows);
	return read_entry(reader, line, word, reason, prose.allows);
}

static enum bw_parse_error plain_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span word;

	/* No entry starts like a comment. */
	if (unlikely(*line.text == '#'))
		return bw_section_line(reader, line) ? BW_OK : BW_BAD_SYNTAX;
	if (unlikely(reader->section.matters) || !parse_usual(line, &reader->parsed, &word))
		return read_unusual(reader, line);
	return read_entry(reader, line, word, BW_OK, false);
}

const struct bw_format bw_plain_format = {
	.name = "plain",
	.aliases = "text ip ips cidr netset firehol spamhaus counted ipsum names domains wildcard",
	.comments = "",
	.has_sections = true,
	.mixes = true,
	.begin = bw_section_begin,
	.recognise = plain_recognise,
	.read = plain_read,
};

const struct bw_format bw_urls_format = {
	.name = "urls",
	.aliases = "url",
	.comments = "",
	.has_sections = true,
	.begin = bw_section_begin,
	.read = plain_read,
};
