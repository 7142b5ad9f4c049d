// SPDX-License-Identifier: GPL-2.0-only
/* 192.000.002.000 - 192.000.002.255 , 000 , label */
#include "read/parser/holes.h"

#define BLOCKED_LEVEL_MAX 127

static enum bw_parse_error parse(struct bw_span line, struct bw_parsed *parsed, u64 *level)
{
	struct bw_span range = bw_span_trim(bw_span_cut(&line, ','));

	if (!bw_span_has(range, '-') && !bw_span_contains(range, "–") && !bw_span_contains(range, "—"))
		return BW_BAD_SYNTAX;
	if (!bw_span_number(bw_span_trim(bw_span_cut(&line, ',')), level))
		return BW_BAD_SYNTAX;
	return bw_parse_addresses(range, parsed);
}

static bool emule_recognise(struct bw_reader *reader, struct bw_span line)
{
	u64 level;

	return !parse(line, &reader->parsed, &level);
}

static enum bw_parse_error emule_read(struct bw_reader *reader, struct bw_span line)
{
	u64 level;

	return parse(line, &reader->parsed, &level) ?:
	       level > BLOCKED_LEVEL_MAX ? bw_emit_hole(reader, BW_NOT_BLOCKING) :
					   bw_emit_block(reader);
}

const struct bw_format bw_emule_format = {
	.name = "emule",
	.aliases = "dat ipfilter",
	.comments = "#;/",
	.mixes = true,
	.recognise = emule_recognise,
	.read = emule_read,
};
