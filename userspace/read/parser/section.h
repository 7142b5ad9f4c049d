/* SPDX-License-Identifier: GPL-2.0-only */
/* Headings in a plain list, which say whether the entries after them are blocked or allowed. */
#ifndef BLOOMWALL_READ_PARSER_SECTION_H
#define BLOOMWALL_READ_PARSER_SECTION_H

#include "entry/span.h"

struct bw_reader;

enum bw_section_verdict {
	BW_SECTION_BLOCKS,
	BW_SECTION_ALLOWS,
	BW_SECTION_UNCLEAR,	/* an entry here refuses the file */
};

/* All zeros is the start of a text. */
struct bw_section {
	enum bw_section_verdict verdict;
	bool matters;		/* entries have to go through bw_section_enter() */
	char name[64];
	bool in_comment;	/* the heading is a comment, so another comment may be the next */
	bool has_entries;
	bool met_allow, met_block;	/* in any heading so far */
	bool shared;		/* other threads are reading on, and would not see a new section */

	u64 last_comment;	/* a line number */
	bool after_remark;	/* that comment has words, and is no heading */

	/* The comments between a heading that is a comment and the first entry. */
	bool has_remarks, has_disabled_entries;
};

/* A format's begin(). */
int bw_section_begin(struct bw_reader *reader);

/* For a line that gives no entry. Returns whether it is a comment or a heading. */
bool bw_section_line(struct bw_reader *reader, struct bw_span line);

/* Whether the line is a heading that says something about blocking. */
bool bw_is_heading(struct bw_span line);

/* Whether a block of lines has such a heading. It is quick, and misses a bare "whitelist". */
bool bw_has_heading(struct bw_span block, char newline);

/*
 * For a line of entries: returns whether to read it, and sets *allows if they are exceptions. If
 * not, --where has left it out or the file is refused.
 */
bool bw_section_enter(struct bw_reader *reader, bool *allows);

/*
 * For a rule that has its own verdict. It ends a section that a comment opened, unless it
 * may_contradict a heading and that one clearly allows.
 */
void bw_section_rule(struct bw_reader *reader, bool may_contradict);

/* As bw_section_enter(), for a line that names its own section, as ipset elements do. */
bool bw_section_of_name(struct bw_reader *reader, struct bw_span name, bool *allows);

#endif
