// SPDX-License-Identifier: GPL-2.0-only
/*
 * The grammar is [bullet] [verdict] entry [separator entry]... [count] [verdict or note] [comment].
 * A sentence that only has an entry in it does not fit, and is skipped.
 */
#include "core/util/key.h"
#include "core/util/prefix.h"
#include "read/formats/text/prose.h"
#include "read/parser/phrase.h"
#include "read/parser/reader.h"

#define SEPARATORS ",;| \t"

/* By these, a word after a URL is known to be the rest of a file's name. */
#define FILE_TYPES "7z aac apk asp aspx bat bin bmp cab cgi cmd css csv dat dll dmg doc docm docx elf exe gif gz hta htm html img iso jar jpeg jpg js json jsp lnk mp3 mp4 msi pdf php png ppt pptx ps1 py rar rtf scr sh svg tar txt vbs xls xlsm xlsx xml zip"

static const char *const quotes[][2] = {
	{ "\"", "\"" }, { "'", "'" }, { "`", "`" }, { "<", ">" }, { "**", "**" },
	{ "“", "”" }, { "‘", "’" }, { "„", "“" }, { "«", "»" },
};

/* What the entries of a line have been so far. */
struct run {
	unsigned int good, bad, addresses;
	struct bw_entry first, last;	/* without their keys */
	struct bw_span last_text;
	bool last_is_url;
};

static struct bw_span between(const char *start, const char *end)
{
	return (struct bw_span){ start, end - start };
}

static const char *end_of(struct bw_span span)
{
	return span.text + span.len;
}

static bool take_bullet(struct bw_span *line)
{
	struct bw_span rest = *line, word = bw_span_word(&rest);
	u64 number;

	if (bw_span_eat(line, "•") || bw_span_eat(line, "[ ] ")) {
		*line = bw_span_trim(*line);
		return true;
	}
	if (!rest.len)
		return false;
	if (!bw_span_among(word, "- * + > -> => [x] · ◦ ▪ ● ‣ – —")) {
		word = bw_span_from(word, bw_span_opens(word, "(["));
		word.len -= word.len && bw_is_one_of(word.text[word.len - 1], ".):]");
		/* "0 a.example" is a line of a hosts file. */
		if (!bw_span_number(word, &number) || !number)
			return false;
	}
	*line = rest;
	return true;
}

/* "allow", "deny from", "Whitelist:" or "block =" before the first entry. */
static void take_verdict(struct bw_span *line, struct bw_prose *prose)
{
	struct bw_span rest = *line, verdict = {};

	for (int words = 0; words < 4 && rest.len; words++) {
		size_t len = bw_span_until(rest, " \t:=,./");
		struct bw_span after = bw_span_from(rest, len);
		struct bw_span said = between(line->text, after.text);

		if (!len || !bw_span_opens(after, " \t:=,") || bw_span_starts(after, "://"))
			break;
		after = bw_span_from(after, bw_span_within(after, " \t:=,"));
		/* The colons of "deny ::1" and the sign of "deny =a.example" belong to the entry. */
		while (after.len && bw_is_one_of(after.text[-1], ":=") &&
		       after.text - 1 > end_of(said))
			after = between(after.text - 1, end_of(after));
		if (verdict.len && bw_span_is(bw_span_first(rest, len), "from")) {
			verdict = after;
		} else if (bw_phrase_allows(said) || bw_phrase_blocks(said)) {
			prose->allows = bw_phrase_allows(said);
			verdict = after;
		}
		rest = after;
	}
	if (verdict.len)
		*line = verdict;
}

/* Where "http://" or the like starts again, unless a slash is before it, as in an archive's URL. */
static const char *find_second_url(struct bw_span rest)
{
	const char *slashes = memmem(rest.text, rest.len, "://", 3);

	if (!slashes)
		return NULL;
	rest = between(rest.text, slashes);
	bw_span_chop(&rest, "s");
	if (!(bw_span_chop(&rest, "http") || bw_span_chop(&rest, "hxxp")) || !rest.len ||
	    bw_is_one_of(end_of(rest)[-1], "/*"))
		return NULL;
	return end_of(rest) - bw_is_one_of(end_of(rest)[-1], ",;|");
}

size_t bw_prose_url_len(struct bw_span url)
{
	struct bw_span rest = url, label;
	const char *end;

	bw_span_eat(&rest, "@@");
	rest = bw_span_from(rest, bw_canon_scheme(bw_span_bytes(rest), rest.len));
	/* A query may hold anything. */
	rest.len = bw_span_until(rest, "?#=");
	end = find_second_url(rest);
	if (end)
		return end - url.text;
	rest = bw_span_from(rest, bw_span_until(rest, ",;"));
	end = rest.text;
	if (!rest.len || bw_span_has(rest, '/'))
		return url.len;
	if (*end == ',' && end + 1 == end_of(url))
		return url.len - 1;
	label = bw_span_from(rest, 1);
	label.len = bw_span_until(label, ",;");
	return bw_comment_allows(label) || bw_phrase_blocks(label) ? (size_t)(end - url.text) : url.len;
}

size_t bw_prose_escape(const struct bw_entry *entry, char *url, size_t len)
{
	if (entry->kind != BW_KEY || !bw_key_is_url(entry->key))
		return len;
	while (bw_prose_may_split((struct bw_span){ url, len })) {
		size_t at = bw_prose_url_len((struct bw_span){ url, len });

		if (at == len || !bw_is_one_of(url[at], ",;"))
			break;
		memmove(url + at + 3, url + at + 1, len - at - 1);
		memcpy(url + at, url[at] == ',' ? "%2C" : "%3B", 3);
		len += 2;
	}
	return len;
}

/* Takes off one entry's text, without any quotes. In a URL, separators are mostly its own. */
static struct bw_span take_item(struct bw_span *rest)
{
	struct bw_span item = *rest, after = *rest;
	size_t len;

	for (size_t i = 0; i < ARRAY_SIZE(quotes); i++) {
		const char *close;

		if (!bw_span_eat(&item, quotes[i][0]))
			continue;
		close = memmem(item.text, item.len, quotes[i][1], strlen(quotes[i][1]));
		if (close) {
			*rest = between(close + strlen(quotes[i][1]), end_of(*rest));
			return bw_span_trim(between(item.text, close));
		}
		item = *rest;
		break;
	}
	len = bw_span_until(item, SEPARATORS "#");
	if (bw_span_has(bw_span_first(item, len), '/')) {
		struct bw_parsed address;

		if (bw_parse_addresses(bw_span_first(item, len), &address) == BW_BAD_SYNTAX) {
			item = bw_span_word(&after);
			len = bw_prose_url_len(item);
			if (len == item.len && bw_is_one_of(item.text[len - 1], ",;"))
				len--;
		}
	}
	item.len = len;
	*rest = bw_span_from(*rest, len);
	return item;
}

static struct bw_span take_separator(struct bw_span *rest)
{
	struct bw_span separator = bw_span_first(*rest, bw_span_within(*rest, SEPARATORS));

	*rest = bw_span_from(*rest, separator.len);
	if (separator.len && bw_span_eat(rest, "and "))
		*rest = bw_span_trim(*rest);
	return separator;
}

bool bw_prose_next(struct bw_prose *prose, struct bw_span *entry)
{
	if (!prose->entries.len)
		return false;
	*entry = prose->entries;
	if (prose->single)
		prose->entries.len = 0;
	else
		*entry = take_item(&prose->entries);
	take_separator(&prose->entries);
	return true;
}

static bool is_one_address(const struct bw_entry *entry)
{
	return entry->kind != BW_KEY && bw_prefix_length(entry) == (entry->kind == BW_IPV4 ? 32 : 128);
}

/* A mistyped entry, and not a word, a count or a date. */
static bool looks_like_entry(struct bw_span item)
{
	size_t digits = bw_span_within(item, "0123456789./"), dots = 0;

	for (size_t at = 0; at < item.len; at++)
		dots += item.text[at] == '.';
	return digits == item.len && dots >= 3;
}

/* Goes over the entries at the start of the text, and returns what follows them. */
static struct bw_span read_run(struct bw_span text, struct bw_parsed *parsed, struct run *run,
			       enum bw_parse_error *reason)
{
	struct bw_span rest = text;

	while (text.len) {
		struct bw_span item = take_item(&text);
		enum bw_parse_error failure = bw_parse_any(item, parsed);

		/* "a.example##.ad" hides a part of a page, and must stay unreadable. */
		if (bw_span_opens(text, "#") && bw_span_opens(bw_span_from(text, 1), "#@?$%"))
			failure = BW_BAD_SYNTAX;
		if (failure && (!run->good || looks_like_entry(item)))
			*reason = *reason ?: failure;
		if (failure && !looks_like_entry(item))
			break;
		rest = text;
		run->bad += !!failure;
		if (!failure) {
			if (!run->good++)
				run->first = parsed->entry;
			run->last = parsed->entry;
			run->last_text = item;
			run->last_is_url = parsed->from_url;
			run->addresses += parsed->entry.kind != BW_KEY;
		}
		if (!take_separator(&text).len)
			break;
	}
	return rest;
}

/* Whether a word, after a blank in a URL, may be more of that URL. */
static bool ends_like_file(struct bw_span word)
{
	const char *dot;

	word.len = bw_span_until(word, "?");
	dot = memrchr(word.text, '.', word.len);
	return dot && bw_span_among(between(dot + 1, end_of(word)), FILE_TYPES);
}

static bool opens_note(struct bw_span text)
{
	return bw_span_opens(text, "-([{<\"':=|") || bw_span_starts(text, "–") ||
	       bw_span_starts(text, "—");
}

/*
 * Feeds publish URLs with blanks in them, which cutting short would widen. Extends the URL over
 * the words that belong to it. It is unclear if a note that ends in a file's name does.
 */
static enum bw_parse_error extend_url(struct bw_span *url, struct bw_span *rest)
{
	struct bw_span words = bw_span_trim(*rest);
	bool query = bw_span_has(*url, '?'), in_note = false;

	if (!bw_span_starts(*rest, " ") || (ends_like_file(*url) && !query))
		return BW_OK;
	while (!bw_is_end(words) && words.text[-1] != '\t') {
		struct bw_span word = bw_span_word(&words);
		bool belongs = query ? bw_span_has(word, '&') :
			       ends_like_file(word) || end_of(word)[-1] == '/';

		if (bw_span_contains(word, "://"))
			break;
		if (belongs && in_note)
			return BW_TRAILING_TEXT;
		if (belongs) {
			*url = between(url->text, end_of(word));
			*rest = between(end_of(word), end_of(*rest));
		}
		in_note |= !belongs && opens_note(word);
	}
	return BW_OK;
}

/* What follows the entries. Any words may follow a URL, but elsewhere a note needs a mark. */
static enum bw_parse_error read_tail(struct bw_span tail, const struct run *run,
				     struct bw_prose *prose)
{
	struct bw_span note = bw_span_from(tail, bw_span_within(tail, ", \t")), rest = note;
	struct bw_phrase phrase;
	u64 count;

	if (note.len == tail.len && !bw_is_end(note) && !bw_span_opens(note, "|"))
		return run->last_is_url ? BW_GLUED : BW_TRAILING_TEXT;
	if (bw_span_number(bw_span_word(&rest), &count) && bw_is_end(rest))
		note = rest;
	if (bw_is_end(note)) {
		prose->allows |= bw_comment_allows(note);
		return BW_OK;
	}
	rest = bw_span_from(note, bw_span_until(note, "#;"));
	note.len -= rest.len;
	prose->allows |= bw_comment_allows(rest);
	/* Postfix writes "a.example OK". After a URL, that is the status of a request. */
	if (bw_phrase_allows(note) || (!run->last_is_url && bw_span_is(bw_span_trim(note), "ok"))) {
		prose->allows = true;
		return BW_OK;
	}
	if (bw_phrase_blocks(note))
		return BW_OK;
	phrase = bw_phrase_read(note);
	if (phrase.allows && (phrase.definite || phrase.false_positive))
		return bw_span_has(note, '.') && !run->last_is_url ? BW_TRAILING_TEXT : BW_UNCLEAR;
	if (run->last_is_url)
		return BW_OK;
	/* "192.0.2.1 - 9" is a range that is mistyped. */
	rest = bw_span_from(note, bw_span_within(note, "-– \t"));
	if (run->addresses && !bw_span_opens(note, "([") && rest.len && bw_is_digit(*rest.text))
		return BW_TRAILING_TEXT;
	return opens_note(note) ? BW_OK : BW_TRAILING_TEXT;
}

/* Two things on a line may be one entry, or an entry and a fact about it. */
static enum bw_parse_error read_pair(const struct run *run, struct bw_span separator,
				     struct bw_span first, struct bw_prose *prose)
{
	struct bw_entry range = run->first;

	if (run->addresses == 1 && !(bw_span_opens(separator, ",;") && separator.len > 1))
		return BW_TRAILING_TEXT;
	if (run->first.kind != BW_IPV4 || run->last.kind != BW_IPV4 ||
	    !is_one_address(&run->first) || !is_one_address(&run->last))
		return BW_OK;
	/* No host has an address that starts with 255 or 0: it is a mask. */
	if (run->last.v4.first >> 24 == 255 || !(run->last.v4.first >> 24)) {
		char text[64];

		prose->single = true;
		prose->entries.len = snprintf(text, sizeof(text), "%.*s/%.*s",
					      (int)min_t(size_t, first.len, 24), first.text,
					      (int)min_t(size_t, run->last_text.len, 24),
					      run->last_text.text);
		prose->entries.text = memcpy(prose->room, text, prose->entries.len);
		return bw_parse_addresses(prose->entries, &(struct bw_parsed){}) ? BW_TRAILING_TEXT : BW_OK;
	}
	range.v4.last = run->last.v4.first;
	/* The two ends of a whole network are a range, with its dash left out. */
	if (range.v4.first < range.v4.last && bw_prefix_length(&range) >= 0 &&
	    bw_prefix_length(&range) <= 28)
		return BW_TRAILING_TEXT;
	return BW_OK;
}

/* A range with blanks around its dash. */
static bool take_spaced_range(struct bw_span *line, struct bw_parsed *parsed, struct bw_span *range)
{
	struct bw_span rest = *line, word = bw_span_word(&rest);

	if (!bw_span_opens(*line, "0123456789abcdefABCDEF:"))
		return false;
	for (int words = 2; words <= 3 && rest.len; words++) {
		word = take_item(&rest);
		*range = between(line->text, end_of(word));
		if (!bw_parse_addresses(*range, parsed)) {
			*line = rest;
			return true;
		}
		rest = bw_span_trim(rest);
	}
	return false;
}

static enum bw_parse_error read_entries(struct bw_span line, struct bw_parsed *parsed,
					struct bw_prose *prose)
{
	struct bw_span rest = line, first = take_item(&rest), after_first = rest;
	struct bw_span separator = take_separator(&rest), tail = line;
	enum bw_parse_error reason = BW_OK;
	struct run run = {};

	if (take_spaced_range(&tail, parsed, &prose->entries)) {
		prose->single = true;
		return read_tail(tail, &(struct run){ .addresses = 1 }, prose);
	}
	if (bw_span_has(first, '/') && bw_parse_addresses(first, parsed) == BW_BAD_SYNTAX) {
		prose->entries = first;
		tail = after_first;
		reason = end_of(first) == tail.text ? extend_url(&prose->entries, &tail) : BW_OK;
		prose->single = prose->entries.len > first.len;
		if (reason || prose->single)
			return reason ?: bw_parse_any(prose->entries, parsed) ?:
			       read_tail(tail, &(struct run){ .last_is_url = true }, prose);
	}
	tail = read_run(line, parsed, &run, &reason);
	if (run.bad >= run.good)
		return reason == BW_BARE_WORD && !bw_is_end(bw_span_trim(after_first)) ?
		       BW_BAD_SYNTAX : reason ?: BW_BAD_SYNTAX;
	/* A semicolon starts a comment, unless it plainly separates entries of one kind. */
	if (bw_span_has(separator, ';') &&
	    (run.good + run.bad < (*separator.text == ';' ? 2 : 3) ||
	     (run.addresses && run.addresses < run.good && separator.len != 2) ||
	     !bw_is_end(bw_span_from(tail, bw_span_within(tail, " \t"))))) {
		prose->entries = first;
		prose->single = true;
		prose->allows |= bw_comment_allows(rest);
		return bw_parse_any(first, parsed);
	}
	/* That is a line of a hosts file. */
	if (is_one_address(&run.first) && run.addresses == 1 && run.good > 1 &&
	    !run.last_is_url && bw_span_until(separator, ",;|") == separator.len)
		return BW_TRAILING_TEXT;
	prose->entries = between(line.text, tail.text);
	prose->reason = reason;
	reason = read_tail(tail, &run, prose);
	if (reason || run.good != 2 || run.bad)
		return reason;
	/* An address after a URL is where it was served from. */
	if (run.addresses == 1 && run.first.kind == BW_KEY && bw_span_has(first, '/') &&
	    !bw_span_has(separator, ',')) {
		prose->entries = first;
		prose->single = true;
		return BW_OK;
	}
	return read_pair(&run, separator, first, prose);
}

/* Word processors and web pages leave these where a blank or a comma was typed. */
static struct bw_span normalise(struct bw_span line, char *room)
{
	size_t len = 0;

	if (line.len > BLOOMWALL_MAX_URL)
		return line;
	line = bw_refang(line, room);
	while (line.len) {
		if (bw_span_eat(&line, BW_NO_BREAK_SPACE) || bw_span_eat(&line, BW_WIDE_SPACE)) {
			room[len++] = ' ';
		} else if (bw_span_eat(&line, BW_WIDE_COMMA) || bw_span_eat(&line, "、")) {
			room[len++] = ',';
		} else {
			room[len++] = *line.text;
			line = bw_span_from(line, 1);
		}
	}
	return (struct bw_span){ room, len };
}

enum bw_parse_error bw_prose_parse(struct bw_span line, struct bw_parsed *parsed,
				   struct bw_prose *prose)
{
	prose->single = false;
	prose->allows = false;
	prose->reason = BW_OK;
	/* In pf's tables, "!192.0.2.7" is an exception. */
	if (line.len > 1 && *line.text == '!' && !bw_parse_addresses(bw_span_from(line, 1), parsed)) {
		prose->allows = true;
		line = bw_span_from(line, 1);
	}
	if (bw_is_comment(line))
		return BW_BAD_SYNTAX;
	/* In such a URL, what looks defanged may be a part of its path. */
	if (!bw_span_starts(line, "http://") && !bw_span_starts(line, "https://"))
		line = normalise(line, prose->room);
	for (int bullets = 0; bullets < 2 && take_bullet(&line);)
		bullets++;
	take_verdict(&line, prose);
	return line.len ? read_entries(line, parsed, prose) : BW_BAD_SYNTAX;
}
