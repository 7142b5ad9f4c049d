// SPDX-License-Identifier: GPL-2.0-only
/* 192.0.2.0<TAB>192.0.2.255<TAB>24<TAB>9471<TAB>..., with commas once a spreadsheet has had it. */
#include "core/util/prefix.h"
#include "read/parser/reader.h"

#define SEPARATORS " \t,;\""

static struct bw_span next_field(struct bw_span *line)
{
	struct bw_span rest = bw_span_from(*line, bw_span_within(*line, SEPARATORS));
	struct bw_span field = bw_span_first(rest, bw_span_until(rest, SEPARATORS));

	*line = bw_span_from(rest, field.len);
	return field;
}

static enum bw_parse_error parse(struct bw_span line, struct bw_entry *entry, u64 *length)
{
	struct bw_entry last;

	if (!bw_parse_address(next_field(&line), entry) || entry->kind != BW_IPV4 ||
	    !bw_parse_address(next_field(&line), &last) || last.kind != BW_IPV4)
		return BW_BAD_SYNTAX;
	if (!bw_span_number(next_field(&line), length))
		*length = U64_MAX;
	entry->v4.last = last.v4.first;
	return entry->v4.first <= entry->v4.last ? BW_OK : BW_BAD_RANGE;
}

static bool is_header(struct bw_span line)
{
	return bw_span_is(next_field(&line), "start") && bw_span_is(next_field(&line), "end");
}

/* Two addresses could as well be a source and a destination: the length must agree with them. */
static bool dshield_recognise(struct bw_reader *reader, struct bw_span line)
{
	u64 length;

	if (parse(line, &reader->parsed.entry, &length))
		return is_header(line);
	return length <= 32 && (int)length == bw_prefix_length(&reader->parsed.entry);
}

static enum bw_parse_error dshield_read(struct bw_reader *reader, struct bw_span line)
{
	u64 length;

	if (is_header(line) || bw_span_within(line, SEPARATORS) == line.len)
		return BW_OK;
	return parse(line, &reader->parsed.entry, &length) ?: bw_emit(reader);
}

const struct bw_format bw_dshield_format = {
	.name = "dshield",
	.comments = "#",
	.mixes = true,
	.recognise = dshield_recognise,
	.read = dshield_read,
};
