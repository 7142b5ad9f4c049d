// SPDX-License-Identifier: GPL-2.0-only
/* From a survey of the first rows: whether a text is a table, and what its columns are for. */
#include <limits.h>

#include "read/formats/table/survey.h"
#include "read/formats/table/table.h"
#include "read/parser/where.h"
#include "util/util.h"

static bool has_known_name(const struct table *table)
{
	for (unsigned int i = 0; i < COLUMNS_MAX; i++)
		if (bw_has_word(table->columns[i].name, ENTRY_WORDS) && holds_entries(&table->columns[i]))
			return true;
	return false;
}

/* A URL may hold commas, but hardly as many on each of several lines. */
static bool looks_like_columns(const struct table *table)
{
	return table->layout.delimiter == ',' && table->rows >= 3 && table->first_width >= 3 &&
	       table->even_rows == table->rows;
}

/* Whether the first column is URLs, of which the other columns may only be the ends. */
static bool may_split_urls(const struct table *table)
{
	return !table->layout.width && !table->quoted && table->layout.delimiter != '\t' &&
	       table->columns->urls && table->columns[1].filled &&
	       (table->rows < 2 || 2 * table->url_rows >= table->rows ||
		10 * table->split_rows < 9 * table->rows);
}

static bool is_action_column(const struct column *column)
{
	if (column->name.len)
		return bw_heading_of(column->name).role == BW_ROLE_ACTION;
	return column->blocks + column->allows && 2 * (column->blocks + column->allows) >= column->filled;
}

static bool has_action(const struct table *table)
{
	for (unsigned int i = 0; i < COLUMNS_MAX; i++)
		if (is_action_column(&table->columns[i]) || table->columns[i].allows)
			return true;
	return false;
}

/* Whether lines with no heading say more than a plain line can: a label, a type or an action. */
static bool has_other_columns(const struct table *table)
{
	bool labelled = false, linked = false;

	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		const struct column *column = &table->columns[i];

		if (!column->filled)
			continue;
		if (is_action_column(column) || bw_is_type_column(column))
			return true;
		labelled |= !holds_entries(column) &&
			    2 * (table->rows < 3 ? column->words : column->filled) > table->rows;
		linked |= i && column->urls > 1 && column->repeats == table->rows && !table->columns->urls;
	}
	if (table->layout.delimiter != ',' && table->layout.delimiter != '|' && table->first_width < 3)
		return false;
	return (labelled || linked) && !may_split_urls(table);
}

bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival)
{
	const struct bw_read_options *options = reader->member->options;
	struct bw_layout pair;
	struct table table;
	bool split;

	if (rival == bw_format_named(reader, delegated))
		return false;
	bw_survey(reader, &table);
	split = 2 * table.split_rows > table.rows;
	if (!bw_has_entries(&table) && !(options->column && split))
		return false;
	if (options->column && (split || table.layout.header))
		return true;
	if (rival == bw_format_named(reader, ruleset))
		return table.columns->indicator_types || bw_span_among(table.columns->name, "type kind");
	if (!rival)
		return (split && table.layout.delimiter != '|') || table.quoted || table.layout.header ||
		       (split && table.even_rows == table.rows);
	if (rival == bw_format_named(reader, dshield))
		return options->nr_where || has_action(&table);
	if (table.layout.header && split)
		return has_known_name(&table) || rival == bw_format_named(reader, plain);
	if (rival != bw_format_named(reader, plain))
		return false;
	if (!split)
		return table.layout.width == 1;
	/* The delimiters are in the lines' comments. */
	if (!holds_entries(table.columns) && !table.header_in_comment && !bw_is_type_column(table.columns) &&
	    !is_action_column(table.columns))
		return false;
	if (bw_find_pair(&table, &pair) || bw_may_be_ranges(&table) || has_other_columns(&table))
		return true;
	/* With tabs, plain lines are those of a counted list, whatever a comment calls the columns. */
	if (table.header_in_comment)
		return table.layout.delimiter != '\t' || options->nr_where;
	return looks_like_columns(&table) && (table.columns->urls || !holds_entries(&table.columns[1]));
}

/* A column by its name or its number, or -1. */
static int find_column(const struct table *table, struct bw_span wanted)
{
	u64 number;

	if (bw_span_number(wanted, &number) && number &&
	    number <= (table->rows ? max(table->layout.width, table->first_width) : INT_MAX))
		return number - 1;
	for (unsigned int i = 0; i < COLUMNS_MAX && wanted.len; i++)
		if (table->columns[i].name.len == wanted.len &&
		    !strncasecmp(table->columns[i].name.text, wanted.text, wanted.len))
			return i;
	return -1;
}

/* --column takes one column, or FIRST-LAST, or ADDRESS/MASK. */
static int choose_wanted(struct bw_reader *reader, struct table *table)
{
	struct bw_span wanted = bw_string_span(reader->member->options->column);
	int first = find_column(table, wanted);

	for (size_t at = 0; first < 0 && at < wanted.len; at++) {
		int second = find_column(table, bw_span_from(wanted, at + 1));

		if (second < 0 || !bw_is_one_of(wanted.text[at], "-/"))
			continue;
		first = find_column(table, bw_span_first(wanted, at));
		table->layout.second = second;
		table->layout.second_role = wanted.text[at] == '-' ? BW_ROLE_LAST : BW_ROLE_MASK;
	}
	table->layout.column = first;
	if (first >= 0)
		return 0;
	return bw_error("%s: there is no column \"%s\"; give --column a name from the header, or a number from 1 to %u",
			reader->member->name, wanted.text, max(table->layout.width, table->first_width));
}

/* How likely it is that a column is the one: 0 rules it out. */
static int rate_column(const struct table *table, const struct column *column)
{
	struct bw_heading heading = bw_heading_of(column->name);
	bool typed = false, others_vary = false;

	for (const struct column *other = table->columns; other < table->columns + COLUMNS_MAX; other++) {
		typed |= other->filled && bw_is_type_column(other);
		others_vary |= other != column && holds_entries(other) && other->repeats < other->entries;
	}
	if (bw_has_word(column->name, LINK_WORDS) && 2 * column->addresses <= column->entries)
		return 0;
	/* The same host on every row is the publisher's. */
	if (others_vary && column->entries > 1 && column->repeats == column->entries &&
	    (!column->name.len || column != table->columns))
		return 0;
	if (typed && column->entries && (heading.holds == BW_HOLDS_INDICATORS || !column->name.len))
		return column->name.len ? 7 : holds_entries(column) ? 4 : 3;
	if (heading.role == BW_ROLE_MASK && 2 * column->bare_masks > column->filled)
		return 0;
	if (!holds_entries(column))
		return bw_span_among(column->name, ENTRY_WORDS) ? 5 : 0;
	if (heading.intent == BW_INTENT_ALLOW)
		return 2;
	if (bw_has_word(column->name, ENTRY_WORDS) || heading.holds == BW_HOLDS_INDICATORS)
		return 6;
	return heading.holds == BW_HOLDS_NOTES ? 1 : 3;
}

static int ask(const struct bw_reader *reader, const struct table *table)
{
	char list[512] = "";
	size_t len = 0;

	for (unsigned int i = 0; i < COLUMNS_MAX && len < sizeof(list) - 64; i++) {
		const struct column *column = &table->columns[i];

		if (holds_entries(column))
			len += sprintf(list + len, "%s%u%s%.*s%s", len ? ", " : "; it could be ", i + 1,
				       column->name.len ? " (" : "",
				       (int)min_t(size_t, column->name.len, 32),
				       column->name.text ?: "", column->name.len ? ")" : "");
	}
	if (bw_may_be_ranges(table))
		return bw_error("%s: it is unclear whether each line is a range or two addresses; give --column 1-2 for ranges, or --format plain",
				reader->member->name);
	return bw_error("%s: it is unclear which column holds the entries%s; choose with --column, or give --format plain if this is no table",
			reader->member->name, list);
}

static int choose(struct bw_reader *reader, struct table *table)
{
	unsigned int equals = 0;
	int best = 1;

	if (bw_find_pair(table, &table->layout))
		return 0;
	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		int rating = rate_column(table, &table->columns[i]);

		if (rating < best)
			continue;
		equals = rating > best ? 1 : equals + 1;
		best = rating;
		table->layout.column = i;
	}
	/* If the commas are a part of its URLs after all, cutting there would widen them. */
	if (!table->layout.column && may_split_urls(table) && looks_like_columns(table))
		equals = 0;
	return equals == 1 || !table->rows ? 0 : ask(reader, table);
}

/* Fills in what the other columns say about the entry. */
static void describe_columns(struct bw_reader *reader, const struct table *table,
			     struct bw_layout *layout)
{
	const struct column *chosen = &table->columns[min_t(unsigned int, layout->column, COLUMNS_MAX - 1)];
	bool is_generic = bw_heading_of(chosen->name).holds <= BW_HOLDS_INDICATORS;

	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		const struct column *sample = &table->columns[i];
		struct bw_heading heading = bw_heading_of(sample->name);
		struct bw_column *column = &layout->columns[i];

		if (sample->name.len)
			snprintf(column->name, sizeof(column->name), "%.*s", (int)sample->name.len,
				 sample->name.text);
		else if (i < table->first_width)
			sprintf(column->name, "%u", i + 1);
		column->conditions = bw_where_key(reader, bw_string_span(column->name)) |
				     bw_where_column(reader, i);
		column->allows = heading.intent == BW_INTENT_ALLOW && holds_entries(sample) &&
				 !(sample == chosen && reader->member->options->column);
		if (sample == chosen)
			continue;
		if (is_action_column(sample))
			column->role = BW_ROLE_ACTION;
		else if (bw_is_type_column(sample))
			column->role = is_generic ? BW_ROLE_TYPE : BW_ROLE_STATUS;
		else if (heading.role == BW_ROLE_TYPE || (sample->blocks && !heading.role))
			column->role = BW_ROLE_STATUS;
		else if (heading.role < BW_ROLE_TYPE)
			column->role = heading.role;
		/* Without its mask, an address would stand for less than the row does. */
		if (heading.role == BW_ROLE_MASK && !layout->second_role && chosen->addresses &&
		    2 * sample->bare_masks > sample->filled) {
			layout->second = i;
			layout->second_role = BW_ROLE_MASK;
		}
	}
	layout->of_urls = bw_has_word(chosen->name, URL_WORDS) || 2 * chosen->urls > chosen->entries;
}

int bw_table_layout(struct bw_reader *reader, struct bw_layout *layout)
{
	struct table table;

	bw_survey(reader, &table);
	if (reader->member->options->column ? choose_wanted(reader, &table) : choose(reader, &table))
		return -1;
	*layout = table.layout;
	describe_columns(reader, &table, layout);
	if (!reader->member->options->column && !layout->second_role &&
	    table.columns[layout->column].addresses &&
	    bw_span_among(table.columns[layout->column].name, "start start_ip startip first_ip ip_start"))
		return bw_error("%s: the table has first addresses, but it is unclear where each range ends; give --column FIRST-LAST, or one column for single addresses",
				reader->member->name);
	layout->whole_line = layout->width == 1 && layout->of_urls && !table.quoted &&
			     layout->delimiter == ',' && table.columns[1].filled;
	/* A row that is wider than nearly all the others has a delimiter in its URL. */
	if (!layout->width && layout->of_urls && !table.quoted && 3 * table.even_rows >= 2 * table.rows)
		layout->width = table.first_width;
	return 0;
}
