// SPDX-License-Identifier: GPL-2.0-only
/*
 * A heading is "[name]", "Name:", "=== name ===" or a comment. A comment may also be a remark that
 * only mentions a whitelist, so more is asked of it. Once a section has allowed its entries, only
 * a heading that clearly blocks leads back to blocking: after any other, an entry refuses the file.
 */
#include "read/parser/phrase.h"
#include "read/parser/reader.h"
#include "read/parser/section.h"
#include "read/parser/where.h"
#include "util/util.h"

#define HEADING_MAX 120
#define HEADER_LINES_MAX 200
#define LOOK_AHEAD 5
#define DECORATION "#;!/=-*~_+<> \t"

enum meaning {
	NOTHING,
	BLOCK,
	ALLOW,
	UNCLEAR,
	CLOSE,
};

struct heading {
	struct bw_span name;
	bool in_comment;
	bool marked;		/* by brackets, a colon or a frame */
	bool in_brackets;
};

static struct bw_span strip(struct bw_span text, const char *set)
{
	text = bw_span_from(text, bw_span_within(text, set));
	while (text.len && bw_is_one_of(text.text[text.len - 1], set))
		text.len--;
	return text;
}

static struct heading take_apart(struct bw_span line)
{
	struct heading heading = { .in_comment = bw_is_comment(line) };
	struct bw_span name;

	/* A heading may have a comment of its own. */
	if (!heading.in_comment && !bw_span_opens(line, DECORATION))
		line = bw_span_trim(bw_span_first(line, bw_span_until(line, "#;")));
	name = strip(line, DECORATION);
	heading.marked = name.len && name.text + name.len < line.text + line.len;
	heading.marked |= bw_span_chop(&name, ":");
	/* "define whitelist = {" opens a set in nftables, pf and many languages. */
	if (!heading.in_comment && name.len > 1 && bw_span_chop(&name, "{")) {
		name = strip(name, DECORATION);
		heading.marked = true;
	}
	if (bw_span_opens(name, "[") && name.text[name.len - 1] == ']') {
		name = strip(name, "[] \t");
		heading.marked = true;
		heading.in_brackets = true;
	}
	heading.name = bw_span_trim(name);
	return heading;
}

/* Whether a dot or colon stands inside a word, as in a name, an address or a URL. */
static bool has_entry(struct bw_span text)
{
	for (size_t at = 1; at + 1 < text.len; at++)
		if (bw_is_one_of(text.text[at], ".:") && !bw_is_one_of(text.text[at + 1], " \t.)"))
			return true;
	return false;
}

/* What is after "Whitelist -" or in "Whitelist (...)" explains the heading. */
static struct bw_span title_of(struct bw_span name)
{
	const char *dash = memmem(name.text, name.len, " - ", 3);

	if (dash)
		name.len = dash - name.text;
	return bw_span_first(name, bw_span_until(name, "(") ?: name.len);
}

/* "Section: whitelist" and "Whitelist: our partners", but not "# Whitelist: see the home page". */
static enum meaning meaning_of_field(const struct heading *heading, struct bw_span value)
{
	struct bw_span key = bw_span_trim(bw_span_cut(&value, ':'));
	struct bw_phrase phrase = bw_phrase_read(value);

	if (bw_span_among(key, "section category action policy")) {
		if (bw_comment_allows(value))
			return ALLOW;
		return bw_phrase_blocks(value) ? BLOCK : NOTHING;
	}
	if (!phrase.words || phrase.mentions || bw_span_until(value, "0123456789") < value.len ||
	    bw_span_among(bw_span_trim(value), "none no yes"))
		return NOTHING;
	if (bw_comment_allows(key))
		return heading->in_comment ? UNCLEAR : ALLOW;
	return bw_phrase_blocks(key) ? BLOCK : NOTHING;
}

static enum meaning meaning_of(const struct heading *heading)
{
	struct bw_span title = title_of(heading->name);
	bool firm = heading->marked && !heading->in_comment;
	struct bw_phrase phrase;

	if (title.len > HEADING_MAX || has_entry(title) || bw_span_has(title, '?'))
		return NOTHING;
	if (bw_span_has(title, ':'))
		return meaning_of_field(heading, title);
	phrase = bw_phrase_read(title);
	if (!phrase.allows && !phrase.blocks && title.len < heading->name.len &&
	    bw_comment_allows(bw_span_from(heading->name, title.len)))
		return ALLOW;
	if (phrase.ends && !phrase.others && (phrase.allows || !phrase.blocks))
		return CLOSE;
	if (!heading->marked && !heading->in_comment &&
	    (phrase.others || phrase.mentions || !(phrase.definite || phrase.words > 1)))
		return NOTHING;
	if (!phrase.allows) {
		if (phrase.blocks)
			return firm || (!phrase.mentions && phrase.words <= 6) ? BLOCK : NOTHING;
		/* A list of open proxies is a blocklist, but a proxy's own "[proxy_list]" is not. */
		return heading->in_brackets && phrase.routes && phrase.others == 1 &&
		       phrase.words > 1 ? UNCLEAR : NOTHING;
	}
	if (phrase.blocks)
		return firm ? UNCLEAR : NOTHING;
	if (!phrase.others && (!phrase.mentions || firm))
		return heading->in_comment && !phrase.definite && !phrase.false_positive ? UNCLEAR :
											   ALLOW;
	if (!phrase.definite)
		return firm ? UNCLEAR : NOTHING;
	if (phrase.mentions || phrase.words > 5)
		return heading->marked ? UNCLEAR : NOTHING;
	if (phrase.may_be_name && heading->in_comment)
		return UNCLEAR;
	return heading->marked || phrase.at_edge ? ALLOW : UNCLEAR;
}

/* "# Never block these", which is a sentence, but one about the entries that follow. */
static bool points_ahead(struct bw_span name)
{
	struct bw_phrase phrase;

	if (name.len > HEADING_MAX || has_entry(name) ||
	    !(bw_span_starts(name, "these ") || bw_span_starts(name, "the following ") ||
	      bw_span_contains(name, " below")))
		return false;
	phrase = bw_phrase_read(name);
	return phrase.allows && !phrase.blocks && phrase.definite && phrase.others <= 1;
}

static enum meaning read_heading(struct bw_span line, struct heading *heading)
{
	*heading = take_apart(line);
	if (!heading->name.len)
		return NOTHING;
	/* In Privoxy's action files, "{-block}" turns blocking off. */
	if (bw_span_opens(line, "{") && bw_span_contains(line, "-block"))
		return ALLOW;
	return meaning_of(heading) ?: points_ahead(heading->name) ? ALLOW : NOTHING;
}

bool bw_is_heading(struct bw_span line)
{
	struct heading heading;

	return read_heading(line, &heading);
}

/*
 * Looks for a line that starts with a mark or a capital, for a final colon, and for a word that
 * has no dot in its last five bytes. It reads 128 + LOOK_AHEAD bytes. The loop has a fixed length
 * and no branch, so that the compiler vectorises it.
 */
static bool may_have_heading(const signed char *text, char newline)
{
	u8 found = 0;

	for (size_t i = 0; i < 128; i++) {
		signed char next = text[i + 1];
		u8 opens = ((next < '0') & (next != '*')) | ((u8)(next - ';') <= '[' - ';');

		found |= ((text[i] == newline) & opens) | ((text[i] == ':') & (next <= ' ')) |
			 ((text[i + 5] <= ' ') & (text[i + 4] >= 'A') & (text[i + 3] != '.') &
			  (text[i + 2] != '.') & (text[i + 1] != '.') & (text[i] != '.'));
	}
	return found;
}

/* A quick test that rules out most lines: the first word has a dot inside. */
static bool starts_with_entry(struct bw_span line)
{
	struct bw_span word = bw_span_word(&line);

	return word.len && bw_span_has(bw_span_first(word, word.len - 1), '.');
}

bool bw_has_heading(struct bw_span block, char newline)
{
	size_t done = 0;	/* the lines before this have been looked at */

	for (size_t at = 0; at < block.len; at += 128) {
		const char *start;

		if (at && block.len - at >= 128 + LOOK_AHEAD &&
		    likely(!may_have_heading((const signed char *)block.text + at, newline)))
			continue;
		start = done < at ? memrchr(block.text + done, newline, at - done) : NULL;
		if (start)
			done = start + 1 - block.text;
		while (done < block.len && done <= at + 128) {
			struct bw_span rest = bw_span_from(block, done);
			struct bw_span line = bw_span_trim(bw_span_cut(&rest, newline));

			done = block.len - rest.len;
			if (!starts_with_entry(line) && bw_is_heading(line))
				return true;
		}
	}
	return false;
}

static void set_name(struct bw_section *section, struct bw_span name)
{
	snprintf(section->name, sizeof(section->name), "%.*s", (int)name.len, name.text);
}

/* For --where, the first comment after some entries is a heading, whatever it says. */
static void open_untitled(struct bw_section *section, struct bw_span name)
{
	set_name(section, name);
	section->in_comment = true;
	section->has_entries = false;
}

/* A comment that is no heading by its words, in a section that a comment opened. */
static void read_remark(struct bw_reader *reader, struct bw_span remark)
{
	struct bw_section *section = &reader->section;
	struct bw_span rest = remark;

	if (!remark.len)
		return;
	if (!bw_parse_any(bw_span_word(&rest), &reader->parsed)) {
		section->has_disabled_entries = true;
	} else if (section->has_entries) {
		section->verdict = BW_SECTION_UNCLEAR;
		set_name(section, remark);
	} else {
		section->has_remarks = true;
	}
}

/* In the comments that open a file, "# Uses Example whitelist" is one more fact about it. */
static bool is_in_header(const struct bw_reader *reader, const struct heading *heading)
{
	const struct bw_section *section = &reader->section;

	return section->after_remark && section->last_comment + 1 == reader->number &&
	       !reader->evidence.others && !reader->evidence.urls && !heading->marked &&
	       reader->number < HEADER_LINES_MAX &&
	       (bw_span_has(heading->name, ':') || bw_phrase_read(title_of(heading->name)).others);
}

int bw_section_begin(struct bw_reader *reader)
{
	reader->section.matters = reader->member->options->nr_where;
	return 0;
}

bool bw_section_line(struct bw_reader *reader, struct bw_span line)
{
	struct bw_section *section = &reader->section;
	bool blocks = section->verdict == BW_SECTION_BLOCKS;
	struct heading heading;
	enum meaning meaning = read_heading(line, &heading);

	if (heading.in_comment) {
		if ((meaning == ALLOW || meaning == UNCLEAR) && is_in_header(reader, &heading))
			meaning = NOTHING;
		section->last_comment = reader->number;
		section->after_remark = !meaning && heading.name.len;
	}
	if (!meaning && heading.in_comment) {
		if (!blocks && section->in_comment)
			read_remark(reader, heading.name);
		else if (reader->member->options->nr_where && heading.name.len &&
			 (!*section->name || (section->in_comment && section->has_entries)))
			open_untitled(section, heading.name);
		return true;
	}
	if (!meaning && (!heading.marked || !heading.name.len || has_entry(heading.name)))
		return false;
	/* Under "[whitelist]", "# ads" says what the next entries are, or else it ends the section. */
	if (meaning == BLOCK && heading.in_comment && !blocks &&
	    !bw_phrase_read(heading.name).definite) {
		if (!section->in_comment)
			return true;
		if (!section->has_entries)
			meaning = UNCLEAR;
	}
	if (!meaning)
		meaning = blocks && !section->met_allow ? NOTHING : UNCLEAR;
	if (section->shared && (meaning == ALLOW || meaning == UNCLEAR))
		return !bw_refuse(reader, "this heading was found too late, because several threads read this long list; put it in brackets, as in [whitelist]");
	*section = (struct bw_section){
		.verdict = meaning == ALLOW ? BW_SECTION_ALLOWS :
			   meaning == UNCLEAR ? BW_SECTION_UNCLEAR : BW_SECTION_BLOCKS,
		.in_comment = heading.in_comment,
		.met_allow = section->met_allow || (meaning == ALLOW && !heading.in_comment) ||
			     (section->verdict == BW_SECTION_ALLOWS && section->has_entries),
		.met_block = section->met_block ||
			     (meaning == BLOCK && bw_phrase_read(heading.name).definite),
		.matters = true,
		.shared = section->shared,
		.last_comment = reader->number,
	};
	set_name(section, heading.name);
	return meaning || heading.in_brackets;
}

/* A heading in a comment may have been a part of the file's header, with the list still to come. */
static void read_first_entry(struct bw_reader *reader)
{
	struct bw_section *section = &reader->section;
	bool apart = reader->number > section->last_comment + 1;

	if (section->verdict != BW_SECTION_ALLOWS || !section->in_comment)
		return;
	if (section->has_disabled_entries || (section->has_remarks && apart))
		section->verdict = BW_SECTION_UNCLEAR;
}

enum bw_section_verdict bw_section_verdict(struct bw_reader *reader)
{
	if (!reader->section.has_entries)
		read_first_entry(reader);
	reader->section.has_entries = true;
	return reader->section.verdict;
}

void bw_section_rule(struct bw_reader *reader, bool may_contradict)
{
	struct bw_section *section = &reader->section;

	if (!section->in_comment)
		return;
	if (bw_section_verdict(reader) == BW_SECTION_UNCLEAR || !may_contradict)
		section->verdict = BW_SECTION_BLOCKS;
}

/* Returns whether to keep the line. *chosen tells that the user asked for its section by name. */
static bool apply_where(struct bw_reader *reader, struct bw_span name, bool *chosen)
{
	*chosen = reader->member->options->nr_where;
	return !*chosen || bw_where_keep(reader, bw_where_test(reader, "section", name));
}

bool bw_section_enter(struct bw_reader *reader, bool *allows)
{
	struct bw_section *section = &reader->section;
	bool first = !section->has_entries, chosen;

	bw_section_verdict(reader);
	if (!apply_where(reader, bw_string_span(section->name), &chosen))
		return false;
	if (chosen)
		return true;
	if (reader->member->options->ignore_headings) {
		section->matters = false;
		if (!section->met_block || (!section->met_allow && section->verdict != BW_SECTION_ALLOWS))
			return true;
		bw_refuse(reader, "some sections of this file block and others allow; choose those to read with --where section=NAME");
		return false;
	}
	if (section->verdict == BW_SECTION_UNCLEAR) {
		bw_refuse(reader, "it is unclear whether the entries under \"%s\" are blocked or allowed; choose the sections to block with --where section=NAME",
			  section->name);
		return false;
	}
	*allows |= section->verdict == BW_SECTION_ALLOWS;
	if (first && section->in_comment && section->verdict == BW_SECTION_ALLOWS)
		bw_notice("%s:%llu: the entries under the comment \"%s\" are read as exceptions; to block them, choose them with --where section=NAME",
			  reader->member->name, reader->number, section->name);
	section->matters = section->verdict != BW_SECTION_BLOCKS;
	return true;
}

bool bw_section_of_name(struct bw_reader *reader, struct bw_span name, bool *allows)
{
	struct bw_section *section = &reader->section;
	bool chosen;

	if (!apply_where(reader, name, &chosen))
		return false;
	if (chosen || reader->member->options->ignore_headings)
		return true;
	if (strlen(section->name) != name.len || memcmp(section->name, name.text, name.len)) {
		struct bw_phrase phrase = bw_phrase_read(name);

		set_name(section, name);
		section->verdict = phrase.allows && (phrase.definite || !phrase.others) ?
				   BW_SECTION_ALLOWS : BW_SECTION_BLOCKS;
	}
	*allows = section->verdict == BW_SECTION_ALLOWS;
	return true;
}
