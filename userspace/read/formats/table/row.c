// SPDX-License-Identifier: GPL-2.0-only
#include "read/formats/table/row.h"

static inline struct bw_span skip_padding(struct bw_span text, char delimiter)
{
	while (text.len && (*text.text == ' ' || (*text.text == '\t' && delimiter != '\t')))
		text = bw_span_from(text, 1);
	return text;
}

/* Some publishers leave quotes undoubled, so only one before a delimiter or the end closes. */
static struct bw_span take_quoted(struct bw_row *row)
{
	struct bw_span field = row->rest, rest = row->rest;

	for (const char *quote; (quote = memchr(rest.text, '"', rest.len));) {
		rest = bw_span_from(rest, quote + 1 - rest.text);
		field.len = quote - field.text;
		if (bw_span_eat(&rest, "\""))
			continue;
		rest = skip_padding(rest, row->delimiter);
		if (!rest.len || *rest.text == row->delimiter) {
			row->in_quotes = false;
			row->ended = !rest.len;
			row->rest = bw_span_from(rest, !!rest.len);
			return field;
		}
	}
	row->in_quotes = true;
	row->ended = true;
	return row->rest;
}

bool bw_row_next(struct bw_row *row, struct bw_span *field)
{
	size_t len;

	if (row->ended)
		return false;
	row->rest = skip_padding(row->rest, row->delimiter);
	len = row->rest.len;
	if (row->in_quotes || bw_span_eat(&row->rest, "\"")) {
		*field = take_quoted(row);
	} else {
		*field = bw_span_cut(&row->rest, row->delimiter);
		row->ended = field->len == len;
	}
	*field = bw_span_trim(*field);
	return true;
}
