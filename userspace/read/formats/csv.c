// SPDX-License-Identifier: GPL-2.0-only
/* One column of a table. A quoted field may go on over several lines. */
#include "cli/cli.h"
#include "read/formats/row.h"
#include "read/formats/table.h"

struct csv_state {
	struct bw_layout layout;
	u64 opened;			/* the line of a quote that is still open, or 0 */
	unsigned int column;		/* the one that it is in */
	char undoubled[BW_LINE_MAX];
};

static int csv_begin(struct bw_reader *reader)
{
	struct csv_state *state = reader->member->state;

	return bw_table_layout(reader, &state->layout);
}

static int csv_end(struct bw_reader *reader)
{
	const struct csv_state *state = reader->member->state;

	if (!state->opened)
		return 0;
	return bw_error("%s:%llu: a quote is never closed, so the file is truncated or is not CSV",
			reader->member->name, state->opened);
}

static struct bw_span undouble(struct bw_span field, char *to)
{
	size_t len = 0;

	if (!bw_span_contains(field, "\"\""))
		return field;
	for (size_t at = 0; at < field.len; at++) {
		to[len++] = field.text[at];
		at += bw_span_starts(bw_span_from(field, at), "\"\"");
	}
	return (struct bw_span){ to, len };
}

static enum bw_fault read_field(struct bw_reader *reader, struct bw_span field)
{
	struct csv_state *state = reader->member->state;
	struct bw_parsed *parsed = &reader->parsed;
	enum bw_fault fault;

	field = undouble(field, state->undoubled);
	fault = bw_parse_any(field, parsed);
	if (state->layout.of_urls && bw_span_has(field, '/') && !parsed->entry.exception &&
	    (fault ? fault == BW_BAD_PREFIX : parsed->entry.kind == BW_IPV4))
		fault = bw_parse_url(field, parsed);
	return fault ?: bw_emit(reader);
}

/* A stray quote is closed by the next row's, and would hide all that lies between. */
static bool closes_badly(struct bw_span line, char delimiter)
{
	const char opening[] = { delimiter, '"', '\0' };
	struct bw_row row = { .rest = line, .delimiter = delimiter, .in_quotes = true };
	struct bw_span field;

	bw_row_next(&row, &field);
	return (bw_span_opens(field, "\"") || bw_span_contains(field, opening)) &&
	       !bw_span_contains(field, "\"\"");
}

/* A row that starts with '#' is a comment, but may be meant as one whose first field is "#1". */
static bool hides_entry(struct bw_reader *reader, struct bw_row row)
{
	const struct csv_state *state = reader->member->state;
	struct bw_span field;

	for (unsigned int column = 0; bw_row_next(&row, &field); column++)
		if (column == state->layout.column)
			return !bw_parse_any(field, &reader->parsed);
	return false;
}

static enum bw_fault csv_read(struct bw_reader *reader, struct bw_span line)
{
	struct csv_state *state = reader->member->state;
	const struct bw_layout *layout = &state->layout;
	struct bw_row row = { bw_table_line(reader->line), layout->delimiter, state->opened, false };
	unsigned int first = state->opened ? state->column : 0, column, width = 0;
	struct bw_span field, wanted = {};
	bool continued = state->opened;

	if (reader->number <= layout->header)
		return BW_OK;
	if (!continued && bw_span_opens(line, "#"))
		return hides_entry(reader, row) ? BW_COMMENTED_OUT : BW_OK;
	if (continued && closes_badly(line, layout->delimiter)) {
		reader->failed = csv_end(reader);
		return BW_OK;
	}
	for (column = first; bw_row_next(&row, &field); column++) {
		if (column == layout->column && !row.in_quotes && !(continued && column == first))
			wanted = field;
		if (field.len)
			width = column + 1;
	}
	state->column = column - 1;
	state->opened = !row.in_quotes ? 0 : continued && state->column == first ? state->opened :
										   reader->number;
	if (!width || (continued && layout->column <= first) ||
	    (row.in_quotes && layout->column > state->column))
		return BW_OK;
	/* A row that is too wide has a delimiter in some field, which may be the entry. */
	if (!wanted.len || (layout->width && width > layout->width))
		return BW_BAD_COLUMN;
	return read_field(reader, wanted);
}

const struct bw_format bw_csv_format = {
	.name = "csv",
	.aliases = "tsv",
	.comments = "",
	.state_size = sizeof(struct csv_state),
	.begin = csv_begin,
	.end = csv_end,
	.read = csv_read,
};
