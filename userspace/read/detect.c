// SPDX-License-Identifier: GPL-2.0-only
/* Detects the format from the first lines. Each line votes for the first format that knows it. */
#include "entry/scan.h"
#include "read/detect.h"
#include "stream/infile.h"
#include "util/util.h"

#define VOTERS 200

#define BW_FORMAT(name) bw_##name##_format
extern const struct bw_format
#include "read/parser/format_table.h"
;
#undef BW_FORMAT

#define BW_FORMAT(name) (&bw_##name##_format)
const struct bw_format *const bw_formats[BW_NR_FORMATS + 1] = {
#include "read/parser/format_table.h"
};

const struct bw_format *bw_format_find(const char *name)
{
	for (const struct bw_format *const *format = bw_formats; *format; format++)
		if (!strcasecmp(name, (*format)->name) ||
		    bw_span_among(bw_string_span(name), (*format)->aliases ?: ""))
			return *format;
	return NULL;
}

/* One byte in ten of random data is a control character. A stray one only spoils its line. */
static bool is_binary(struct bw_span head)
{
	size_t len = min_t(size_t, head.len, 8192), controls = 0;

	for (size_t at = 0; at < len; at++) {
		u8 c = head.text[at];

		controls += c < '\t' || (c > '\r' && c < ' ' && c != '\033');
	}
	return (controls >= 4 && controls > len / 20) || bw_span_starts(head, "%pdf-");
}

static int check_is_list(const struct bw_member *member)
{
	struct bw_span text = bw_span_trim(member->head);
	const char *advice;

	/* A damaged archive unpacks to noise, too. */
	if (is_binary(member->head))
		return bw_infile_verify(member->stream) ?:
		       bw_error("%s: this is a binary file, not a list (if it is UTF-16 text, it needs a byte-order mark)",
				member->name);
	if (!bw_span_opens(text, "<") ||
	    (member->options->format && bw_format_find(member->options->format) == &bw_scan_format))
		return 0;
	advice = bw_scan_would_help(text) ? " (--format scan takes every address in it)" : "";
	if (bw_span_starts(text, "<?xml") && !bw_span_contains(text, "<html"))
		return bw_error("%s: this is XML, not a list; save a spreadsheet as CSV%s",
				member->name, advice);
	if (bw_span_eat(&text, "<") && bw_span_has(text, '>') && !member->options->format &&
	    (bw_span_opens(text, "!?") ||
	     bw_span_among(bw_span_first(text, bw_span_until(text, "> \t\r\n")),
			   "html head body title meta script style link div h1 h2 p a br center")))
		return bw_error("%s: this is an HTML page, not a list; it may be an error page, or the page that links to the list%s",
				member->name, advice);
	return 0;
}

struct poll {
	unsigned int votes[ARRAY_SIZE(bw_formats)];
	unsigned int voters, addresses, urls;
};

static void vote(struct bw_reader *reader, struct bw_span line, struct poll *poll)
{
	poll->voters++;
	for (unsigned int i = 0; bw_formats[i]; i++) {
		if (!bw_formats[i]->recognise || !bw_formats[i]->recognise(reader, line))
			continue;
		poll->votes[i]++;
		if (bw_formats[i] == &bw_plain_format) {
			poll->addresses += reader->parsed.entry.kind != BW_KEY;
			poll->urls += reader->parsed.from_url;
		}
		return;
	}
}

static const struct bw_format *elect(struct bw_reader *reader, const struct poll *poll)
{
	unsigned int best = 0, understood = 0;
	const struct bw_format *winner, *rival;

	if (reader->member->of_patterns)
		return &bw_adblock_format;
	for (unsigned int i = 0; bw_formats[i]; i++) {
		understood += poll->votes[i];
		if (poll->votes[i] > poll->votes[best])
			best = i;
	}
	winner = understood ? bw_formats[best] : &bw_plain_format;
	rival = 2 * understood > poll->voters ? winner : NULL;
	for (const struct bw_format *const *format = bw_formats; *format; format++)
		if ((*format)->claim && (*format)->claim(reader, rival))
			return *format;
	return winner;
}

/* Spreadsheets that end their rows with CR still put LF inside a cell. */
static char find_newline(struct bw_span head)
{
	struct bw_span rest = head, first = bw_span_cut(&rest, '\n');

	if (first.len == head.len)
		return bw_span_has(head, '\r') ? '\r' : '\n';
	return bw_span_has(bw_span_trim(first), '\r') && bw_span_has(first, '"') &&
	       head.text[head.len - 1] != '\n' && !bw_span_contains(head, "\r\n") ? '\r' : '\n';
}

int bw_detect(struct bw_reader *reader)
{
	struct bw_member *member = reader->member;
	const char *named = member->options->format;
	struct bw_head_line sample = {};
	struct poll poll = {};

	if (check_is_list(member))
		return -1;
	member->newline = find_newline(member->head);
	while (poll.voters < VOTERS && bw_head_next(member, &sample)) {
		if (bw_span_starts(sample.line, "[adblock") && !poll.voters)
			member->of_patterns = true;
		if (!bw_is_comment(sample.line))
			vote(reader, sample.line, &poll);
	}
	member->of_addresses = member->head.len == BW_INFILE_HEAD && !poll.urls &&
			       2 * poll.addresses > poll.voters &&
			       !bw_span_contains(member->head, "\nhttp");
	member->format = named ? bw_format_find(named) : elect(reader, &poll);
	for (unsigned int i = 0; bw_formats[i]; i++)
		if (bw_formats[i] == member->format)
			reader->summary.formats[i] = member->format->name;
	return 0;
}
