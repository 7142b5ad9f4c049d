/* SPDX-License-Identifier: GPL-2.0-only */
/* Headings in a plain list, which say whether the entries after them are blocked or allowed. */
#ifndef BLOOMWALL_READ_PARSER_SECTION_H
#define BLOOMWALL_READ_PARSER_SECTION_H

#include "read/parser/reader.h"

/* A format's begin(). */
int bw_section_begin(struct bw_reader *reader);

/* For a line that gives no entry. Returns whether it is a comment or a heading. */
bool bw_section_line(struct bw_reader *reader, struct bw_span line);

/* Whether the line is a heading that says something about blocking. */
bool bw_is_heading(struct bw_span line);

/* Whether a block of lines has such a heading. It is much faster than reading them. */
bool bw_has_heading(struct bw_span block, char newline);

/* Notes that the current section has an entry, and returns what the section says of it. */
enum bw_section_verdict bw_section_verdict(struct bw_reader *reader);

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
