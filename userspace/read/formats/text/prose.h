/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A line of a plain list as people type it: with a bullet or a number, in quotes, defanged, with
 * several entries, or with a verdict or a note.
 */
#ifndef BLOOMWALL_READ_FORMATS_TEXT_PROSE_H
#define BLOOMWALL_READ_FORMATS_TEXT_PROSE_H

#include "entry/parts.h"

struct bw_prose {
	struct bw_span entries;		/* for bw_prose_next() */
	bool single;			/* all of that is one entry, with blanks in it */
	bool allows;			/* the line says to let them through */
	enum bw_parse_error reason;		/* why some other part of the line gives no entry */
	char room[BLOOMWALL_MAX_URL];	/* for a line that had to be rewritten */
};

/* Returns why the line gives no entry at all. It uses parsed. */
enum bw_parse_error bw_prose_parse(struct bw_span line, struct bw_parsed *parsed,
				   struct bw_prose *prose);

/* Takes off the text of the next entry, which may fail to parse if prose->reason is set. */
bool bw_prose_next(struct bw_prose *prose, struct bw_span *entry);

/* Where a label or another URL starts in a word that parses as one URL; or else its length. */
size_t bw_prose_url_len(struct bw_span url);

/* A quick test before that one. It looks for a separator, or for ":/" past the scheme. */
static inline bool bw_prose_may_split(struct bw_span url)
{
	const char *colon = memrchr(url.text, ':', url.len);

	if (bw_span_has(url, ',') || bw_span_has(url, ';'))
		return true;
	for (; colon && colon - url.text > 7; colon = memrchr(url.text, ':', colon - url.text))
		if (colon + 1 < url.text + url.len && colon[1] == '/')
			return true;
	return false;
}

/**
 * bw_prose_escape() - make a printed entry read back unchanged
 * @entry: the entry, which is left alone unless it is a URL
 * @url: its text, with room for twice its length
 * @len: the length of the text
 *
 * In a list, a final comma or a label such as ",phishing" is not a part of the URL before it. So
 * such a separator is replaced by its percent escape.
 *
 * Return: the new length. The text does not end with a zero.
 */
size_t bw_prose_escape(const struct bw_entry *entry, char *url, size_t len);

#endif
