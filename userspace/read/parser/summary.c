// SPDX-License-Identifier: GPL-2.0-only
#include "entry/scan.h"
#include "read/parser/reader.h"
#include "stream/fetch.h"
#include "util/util.h"

#define QUOTED_NAME_MAX 120
#define QUOTED_LINE_MAX 100
#define LINES_TO_SCAN 1000

/* A long file name is shortened at its start, because the end is more useful. */
static struct bw_quote quote_line(const struct bw_reader *reader)
{
	struct bw_span name = bw_string_span(reader->member->name);
	struct bw_span line = bw_span_trim(reader->line);
	size_t hidden = name.len > QUOTED_NAME_MAX ? name.len - QUOTED_NAME_MAX : 0;
	size_t shown = strnlen(line.text, min_t(size_t, line.len, QUOTED_LINE_MAX));
	struct bw_quote quote = { .line = reader->number };

	snprintf(quote.text, sizeof(quote.text), "%s%s:%llu: %.*s%s", hidden ? "..." : "",
		 name.text + hidden, reader->number, (int)shown, line.text,
		 shown < line.len ? "..." : "");
	return quote;
}

/* Deferred lines, and lines from other threads, arrive out of order. */
static void add_quote(struct bw_skipped *skipped, const struct bw_quote *quote, bool by_line)
{
	size_t at = min_t(u64, skipped->lines++, BW_QUOTES);

	for (; by_line && at && skipped->first[at - 1].line > quote->line; at--)
		if (at < BW_QUOTES)
			skipped->first[at] = skipped->first[at - 1];
	if (at < BW_QUOTES)
		skipped->first[at] = *quote;
}

void bw_summary_skip(struct bw_reader *reader, enum bw_parse_error reason)
{
	struct bw_summary *summary = &reader->summary;
	struct bw_skipped *skipped = &summary->skipped[reason];
	struct bw_quote quote;

	++*(reason < BW_FIRST_UNSUPPORTED ? &summary->lines_unreadable : &summary->lines_unsupported);
	if (reason < BW_FIRST_UNSUPPORTED && summary->lines_unreadable <= LINES_TO_SCAN)
		summary->lines_to_scan += bw_scan_would_help(reader->line);
	if (reason < BW_FIRST_HARMLESS && reason != BW_WIDE_EXCEPTION)
		reader->skips_exception |= reader->member->is_allow_list ||
					   bw_span_starts(bw_span_trim(reader->line), "@@");
	if (reader->skips_exception && !reader->failed)
		bw_notice("skipped an exception, so more may be blocked than the list means: %s (%s)",
			  quote_line(reader).text, bw_parse_error_text(reason));
	reader->skips_exception = false;
	if (skipped->lines >= BW_QUOTES && skipped->first[BW_QUOTES - 1].line < reader->number) {
		skipped->lines++;
		return;
	}
	quote = quote_line(reader);
	add_quote(skipped, &quote, true);
	if (reader->member->options->strict && reason < BW_FIRST_HARMLESS && !reader->failed)
		reader->failed = bw_error("%s: %s; without --strict the line would be skipped",
					  quote.text, bw_parse_error_text(reason));
}

void bw_print_top_level(struct bw_member *member)
{
	if (*member->top_level)
		bw_notice("%s: lists whole top-level domains: %s", member->name, member->top_level);
	*member->top_level = '\0';
}

/* They are printed as they are read, many to a line, so that there is no limit to their number. */
void bw_note_top_level(struct bw_reader *reader, struct bw_key name)
{
	struct bw_member *member = reader->member;
	size_t len;

	pthread_mutex_lock(&member->lock);
	if (strlen(member->top_level) + name.len + sizeof(", *.") > sizeof(member->top_level))
		bw_print_top_level(member);
	len = strlen(member->top_level);
	snprintf(member->top_level + len, sizeof(member->top_level) - len, "%s*.%.*s",
		 len ? ", " : "", (int)name.len - 1, name.bytes);
	pthread_mutex_unlock(&member->lock);
}

void bw_note_unclear(struct bw_reader *reader, struct bw_span key, struct bw_span value)
{
	struct bw_member *member = reader->member;

	pthread_mutex_lock(&member->lock);
	if (!*member->unclear && value.len)
		snprintf(member->unclear, sizeof(member->unclear), "%.*s=%.*s",
			 (int)min_t(size_t, key.len, 48), key.text,
			 (int)min_t(size_t, value.len, 64), value.text);
	pthread_mutex_unlock(&member->lock);
}

static void add(struct bw_summary *total, const struct bw_summary *part, bool by_line)
{
	total->files += part->files;
	for (unsigned int i = 0; i < BW_NR_FORMATS; i++)
		total->formats[i] = total->formats[i] ?: part->formats[i];
	total->compiled |= part->compiled;
	total->lines_to_scan += part->lines_to_scan;
	total->left_out += part->left_out;
	total->ipv4 += part->ipv4;
	total->ipv6 += part->ipv6;
	total->names += part->names;
	total->urls += part->urls;
	total->exceptions += part->exceptions;
	total->roots += part->roots;
	total->lines_read += part->lines_read;
	total->lines_unreadable += part->lines_unreadable;
	total->lines_unsupported += part->lines_unsupported;
	total->duplicates += part->duplicates;
	total->excluded += part->excluded;
	total->cancelled += part->cancelled;
	for (int reason = 0; reason < BW_NR_PARSE_ERRORS; reason++) {
		const struct bw_skipped *skipped = &part->skipped[reason];
		u64 quotes = min_t(u64, skipped->lines, BW_QUOTES);

		for (u64 i = 0; i < quotes; i++)
			add_quote(&total->skipped[reason], &skipped->first[i], by_line);
		total->skipped[reason].lines += skipped->lines - quotes;
	}
}

void bw_summary_add(struct bw_summary *total, const struct bw_summary *part)
{
	add(total, part, false);
}

void bw_summary_interleave(struct bw_summary *total, const struct bw_summary *part)
{
	add(total, part, true);
}

struct phrase {
	char text[1024];
	size_t len;
};

static void say(struct phrase *phrase, const char *text)
{
	phrase->len += sprintf(phrase->text + phrase->len, "%s%s", phrase->len ? ", " : "", text);
}

static void say_count(struct phrase *phrase, u64 count, const char *one, const char *many)
{
	if (!count)
		return;
	say(phrase, bw_count_text(count).text);
	phrase->len += sprintf(phrase->text + phrase->len, " %s", count == 1 ? one : many ?: one);
}

void bw_summary_print(const char *label, const struct bw_summary *summary)
{
	struct phrase formats = {}, entries = {}, changes = {};

	for (unsigned int i = 0; i < BW_NR_FORMATS; i++)
		if (summary->formats[i])
			say(&formats, summary->formats[i]);
	if (summary->compiled)
		say(&formats, "compiled");
	say_count(&entries, summary->ipv4, "IPv4 entry", "IPv4 entries");
	say_count(&entries, summary->ipv6, "IPv6 entry", "IPv6 entries");
	say_count(&entries, summary->names, "name", "names");
	say_count(&entries, summary->urls, "URL", "URLs");
	say_count(&entries, summary->exceptions, "exception", "exceptions");
	say_count(&changes, summary->roots, "root URL read as an exact name",
		  "root URLs read as exact names");
	say_count(&changes, summary->left_out, "left out by --where", NULL);
	say_count(&changes, summary->duplicates, "duplicate or covered", "duplicates or covered");
	say_count(&changes, summary->cancelled, "cancelled by exceptions", NULL);
	say_count(&changes, summary->excluded, "excluded", NULL);
	bw_notice("%s: read %s%s%s%s%s", label, entries.len ? entries.text : "no entries",
		  formats.len ? " as " : "", formats.text, changes.len ? "; " : "", changes.text);
	bw_summary_print_skipped(summary);
}

void bw_summary_print_skipped(const struct bw_summary *summary)
{
	u64 total = summary->lines_unreadable + summary->lines_unsupported;

	if (total)
		bw_notice("skipped %s line%s:", bw_count_text(total).text, total == 1 ? "" : "s");
	for (int reason = 0; reason < BW_NR_PARSE_ERRORS; reason++) {
		const struct bw_skipped *skipped = &summary->skipped[reason];

		if (skipped->lines)
			bw_notice("  %s: %s", bw_count_text(skipped->lines).text,
				  bw_parse_error_text(reason));
		for (u64 i = 0; i < min_t(u64, skipped->lines, BW_QUOTES); i++)
			bw_notice("      %s", skipped->first[i].text);
	}
}

int bw_refuse_unreadable(const char *path, const struct bw_summary *summary, const char *advice)
{
	char *url = bw_is_url(path) ? bw_url_for_display(path) : NULL;

	bw_summary_print_skipped(summary);
	bw_error("%s: most lines are unreadable; if it is a list, name its --format%s%s",
		 strcmp(path, "-") ? url ?: path : "standard input",
		 summary->lines_to_scan ? ", or take every address in it with --format scan" : "",
		 advice);
	free(url);
	return -1;
}
