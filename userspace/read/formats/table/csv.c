// SPDX-License-Identifier: GPL-2.0-only
/* The rows of a table. A quoted field may go on over several lines. */
#include "read/formats/table/row.h"
#include "read/formats/table/survey.h"
#include "read/formats/table/table.h"
#include "read/formats/table/value.h"
#include "read/parser/section.h"
#include "read/parser/where.h"
#include "util/util.h"

/* A copy of a field, as the rest of its row may come on later lines. */
struct cell {
	size_t len;
	char text[BW_LINE_MAX];
};

/* What the fields of a row have said so far. */
struct row_state {
	enum bw_intent intent;
	enum bw_value_type type;
	u32 met;
	unsigned int width, filled;
};

struct csv_state {
	struct bw_layout layout;
	u64 opened;			/* the line of a quote that is still open, or 0 */
	unsigned int column;		/* the one that it is in */
	struct row_state row;
	struct cell entry, second, allowed;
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

static void copy_field(struct cell *cell, struct bw_span field)
{
	cell->len = field.len;
	if (!bw_span_has(field, '"')) {
		memcpy(cell->text, field.text, field.len);
		return;
	}
	cell->len = 0;
	for (size_t at = 0; at < field.len; at++) {
		cell->text[cell->len++] = field.text[at];
		at += field.text[at] == '"' && at + 1 < field.len && field.text[at + 1] == '"';
	}
}

static struct bw_span text_of(const struct cell *cell)
{
	return (struct bw_span){ cell->text, cell->len };
}

static void take_field(struct bw_reader *reader, unsigned int index, struct bw_span field)
{
	struct csv_state *state = reader->member->state;
	const struct bw_layout *layout = &state->layout;
	struct row_state *row = &state->row;
	const struct bw_column *column;
	enum bw_intent intent;
	u32 met;

	if (index == layout->column)
		copy_field(&state->entry, field);
	else if (layout->second_role && index == layout->second)
		copy_field(&state->second, field);
	if (index >= BW_COLUMNS_MAX)
		return;
	column = &layout->columns[index];
	met = column->conditions ? bw_where_value(reader, column->conditions, field) : 0;
	row->met |= met;
	if (column->allows && index == layout->column)
		row->intent = BW_INTENT_ALLOW;
	else if (column->allows && field.len)
		copy_field(&state->allowed, field);
	if (column->role == BW_ROLE_TYPE && field.len)
		row->type = bw_type_of(field) ?: BW_TYPE_OTHER;
	intent = bw_intent_of_value(column->role, field);
	if (intent == BW_INTENT_UNCLEAR && met)
		intent = BW_INTENT_BLOCK;
	if (intent == BW_INTENT_UNCLEAR)
		bw_note_unclear(reader, bw_string_span(column->name), field);
	row->intent = max(row->intent, intent);
}

static enum bw_parse_error read_row(struct bw_reader *reader)
{
	struct csv_state *state = reader->member->state;
	const struct bw_layout *layout = &state->layout;
	const struct row_state *row = &state->row;
	enum bw_intent intent = row->intent;
	struct bw_span entry = text_of(&state->entry);
	enum bw_parse_error reason = BW_OK;
	u32 met = row->met;

	/* A row that is too wide has a delimiter in some field, which may be the entry. */
	if ((layout->width && row->width > layout->width) ||
	    (!entry.len && !state->allowed.len))
		return intent == BW_INTENT_ALLOW ? bw_skip_exception(reader, BW_BAD_COLUMN) :
						   BW_BAD_COLUMN;
	if (!bw_apply_section(reader, &intent, &met) || !bw_where_keep(reader, met))
		return BW_OK;
	if (state->allowed.len)
		reason = bw_read_value(reader, text_of(&state->allowed), BW_TYPE_UNKNOWN, BW_INTENT_ALLOW);
	if (!entry.len)
		return reason;
	if (layout->second_role && state->second.len && !bw_span_has(entry, '/'))
		return bw_read_pair(reader, entry, text_of(&state->second), layout->second_role,
				    intent) ?: reason;
	return bw_read_value(reader, entry, row->type ?: layout->of_urls ? BW_TYPE_URL : BW_TYPE_UNKNOWN,
			     intent) ?: reason;
}

/* Returns whether the line is a comment or the title of a section, such as "Whitelist". */
static bool read_title(struct bw_reader *reader, struct bw_span line)
{
	bw_span_eat(&line, "\"");
	while (line.len && bw_is_one_of(line.text[line.len - 1], ",;\t\""))
		line.len--;
	return line.len && bw_section_line(reader, line);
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

static enum bw_parse_error csv_read(struct bw_reader *reader, struct bw_span line)
{
	struct csv_state *state = reader->member->state;
	const struct bw_layout *layout = &state->layout;
	struct bw_row row = { bw_table_line(reader->line), layout->delimiter, state->opened, false };
	unsigned int first = state->opened ? state->column : 0, column;
	bool continued = state->opened;
	struct bw_span field;

	if (reader->number == layout->header || (!continued && bw_is_table_rule(line)))
		return BW_OK;
	if (!continued && bw_span_opens(line, "#")) {
		read_title(reader, line);
		return hides_entry(reader, row) ? BW_COMMENTED_OUT : BW_OK;
	}
	if (reader->number < layout->header) {
		read_title(reader, line);
		return bw_span_within(line, ",;\t\" ") == line.len || bw_is_comment(line) ? BW_OK :
		       BW_BEFORE_HEADING;
	}
	if (continued && closes_badly(line, layout->delimiter)) {
		reader->failed = csv_end(reader);
		return BW_OK;
	}
	if (!continued) {
		state->row = (struct row_state){};
		state->entry.len = 0;
		state->second.len = 0;
		state->allowed.len = 0;
	}
	if (layout->whole_line && bw_span_contains(line, "/"))
		row.delimiter = '\n';
	for (column = first; bw_row_next(&row, &field); column++) {
		if (!row.in_quotes && !(continued && column == first))
			take_field(reader, column, field);
		if (field.len)
			state->row.width = column + 1;
		state->row.filled += !!field.len;
	}
	state->column = column - 1;
	state->opened = !row.in_quotes ? 0 : continued && state->column == first ? state->opened :
										   reader->number;
	if (row.in_quotes || !state->row.width)
		return BW_OK;
	if (state->row.filled == 1 && !continued && !bw_span_has(line, '.') && read_title(reader, line))
		return BW_OK;
	return read_row(reader);
}

const struct bw_format bw_csv_format = {
	.name = "csv",
	.aliases = "tsv",
	.comments = "",
	.state_size = sizeof(struct csv_state),
	.claim = bw_is_table,
	.begin = csv_begin,
	.end = csv_end,
	.read = csv_read,
};
