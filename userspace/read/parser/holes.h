/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holes: a forwarder, a real address or the like, inside something that the same text blocks.
 *
 * In a resolver the most specific rule wins, but in a list an exception always does. So a hole
 * must become an exception only where a block lies around it. Elsewhere it would cancel the blocks
 * inside it. Rules come in any order, so holes are decided at the end of the text.
 */
#ifndef BLOOMWALL_READ_PARSER_HOLES_H
#define BLOOMWALL_READ_PARSER_HOLES_H

#include "read/parser/reader.h"

/* These take reader->parsed, and return BW_OK for the format to return. */

/* As bw_emit(), for a block that may have holes. */
enum bw_parse_error bw_emit_block(struct bw_reader *reader);

/* Blocks a name's subdomains. The name itself is excepted, unless another rule blocks it. */
enum bw_parse_error bw_emit_subdomains(struct bw_reader *reader);

/* An exception if a block lies around it. Otherwise the line is skipped for this cause. */
enum bw_parse_error bw_emit_hole(struct bw_reader *reader, enum bw_parse_error cause);
enum bw_parse_error bw_emit_wildcard_hole(struct bw_reader *reader, enum bw_parse_error cause);

/* A rule that only says "let through". It is an exception even with no block around it. */
enum bw_parse_error bw_emit_pass(struct bw_reader *reader, bool only_subdomains);

/* For a block that is emitted later, and only if it then has no bw_mark() of this kind. */
void bw_expect_block(struct bw_reader *reader, unsigned int unless_marked);

/* At the end of the text. Returns 0, or -1 after reporting. */
int bw_holes_finish(struct bw_reader *reader);
void bw_holes_free(struct bw_holes *holes);

#endif
