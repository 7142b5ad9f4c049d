// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "read/formats/row.h"
#include "read/formats/table.h"

#define COLUMNS_MAX 64
#define ROWS_MAX 200
#define TITLE_ROWS_MAX 30

/* Words in the names of columns that hold entries, and of those that hold their paperwork. */
#define URL_WORDS "url urls uri"
#define ENTRY_WORDS URL_WORDS " domain domains domainname host hosts hostname fqdn ip ips ipv4 ipv6 ipaddr ipaddress dstip srcip address addr cidr prefix subnet netblock network range ioc indicator site website entry"
#define LINK_WORDS "link permalink detail details ref reference references referer referrer report reporter source info target screenshot"

struct column {
	struct bw_span name;
	unsigned int filled, entries, addresses, urls;
};

struct table {
	struct bw_layout layout;
	bool header_in_comment;
	bool quoted;
	unsigned int rows, split_rows, even_rows, first_width;
	struct column columns[COLUMNS_MAX];
};

struct bw_span bw_table_line(struct bw_span line)
{
	struct bw_span trimmed = bw_span_trim(line);

	while (trimmed.len && trimmed.text > line.text && bw_is_one_of(trimmed.text[-1], " \t")) {
		trimmed.text--;
		trimmed.len++;
	}
	return trimmed;
}

static struct bw_row row_of(const struct bw_member *member, const struct bw_head_line *sample,
			    char delimiter)
{
	struct bw_span line = sample->line;

	while (line.text > member->head.text && bw_is_one_of(line.text[-1], " \t")) {
		line.text--;
		line.len++;
	}
	return (struct bw_row){ .rest = line, .delimiter = delimiter };
}

/* Words end at punctuation, and before a capital that follows a small letter: "dst_ip", "dstIP". */
static bool has_word(struct bw_span name, const char *words)
{
	if (name.len > 40)
		return false;
	while (name.len) {
		size_t len = bw_span_until(name, " _-./()");

		for (size_t at = 1; at < len; at++)
			if (name.text[at - 1] >= 'a' && name.text[at] >= 'A' && name.text[at] <= 'Z')
				len = at;
		if (len && bw_span_among(bw_span_first(name, len), words))
			return true;
		name = bw_span_from(name, len ?: 1);
	}
	return false;
}

static bool is_named(struct bw_span name, const char *wanted)
{
	return name.len == strlen(wanted) && !strncasecmp(name.text, wanted, name.len);
}

static bool is_numbered(const char *wanted)
{
	return !wanted[strspn(wanted, "0123456789")];
}

/* Whether a row could be the header, and how sure that is: 2 or more if it names our column. */
static int rate_header(struct bw_reader *reader, struct bw_row row, unsigned int *width)
{
	const char *wanted = reader->member->options->column;
	unsigned int filled = 0;
	bool named = false, exactly = false;
	struct bw_span field;

	for (*width = 0; bw_row_next(&row, &field); ++*width) {
		bool is_wanted = wanted && !is_numbered(wanted) && is_named(field, wanted);

		if (!is_wanted && !bw_parse_any(field, &reader->parsed))
			return -1;
		filled += !!field.len;
		named |= has_word(field, ENTRY_WORDS);
		exactly |= is_wanted || bw_span_among(field, ENTRY_WORDS);
	}
	/* A title has one cell, and may mention URLs too. */
	if (filled > 1)
		return exactly ? 3 : named ? 2 : 1;
	return exactly ? 2 : 0;
}

static unsigned int width_of(struct bw_row row)
{
	struct bw_span field;
	unsigned int width = 0;

	while (bw_row_next(&row, &field))
		width++;
	return width;
}

static void take_header(struct table *table, struct bw_row row, u64 number, unsigned int width)
{
	table->layout.header = number;
	table->layout.width = width;
	memset(table->columns, 0, sizeof(table->columns));
	for (unsigned int i = 0; i < COLUMNS_MAX && bw_row_next(&row, &table->columns[i].name);)
		i++;
}

/*
 * The header is the best row before the first entry, and the last of equals. One in a comment must
 * be as wide as the data. Leaves sample before the data.
 */
static void find_header(struct bw_reader *reader, struct table *table, struct bw_head_line *data)
{
	struct bw_head_line sample = {};
	struct bw_row comment = {};
	unsigned int width, titles = 0;
	int best = 1;

	while (titles < TITLE_ROWS_MAX && bw_head_next(reader->member, &sample)) {
		struct bw_row row = row_of(reader->member, &sample, table->layout.delimiter);
		int rating;

		if (bw_span_opens(sample.line, "#")) {
			row.rest = bw_span_from(sample.line, bw_span_within(sample.line, "# "));
			if (rate_header(reader, row, &width) >= 2 && width > 1)
				comment = row;
			continue;
		}
		titles++;
		rating = rate_header(reader, row, &width);
		if (rating < 0 && best < 2 && comment.delimiter && width_of(comment) == width_of(row)) {
			take_header(table, comment, 0, width_of(comment));
			table->header_in_comment = true;
		}
		if (rating < 0)
			break;
		if (rating >= best) {
			take_header(table, row, sample.number, width);
			best = rating;
			*data = sample;
		}
	}
}

static void count_row(struct bw_reader *reader, struct table *table, struct bw_row row)
{
	unsigned int width;
	struct bw_span field;

	table->quoted |= !table->rows && bw_span_opens(bw_span_trim(row.rest), "\"");
	for (width = 0; width < COLUMNS_MAX && bw_row_next(&row, &field); width++) {
		struct column *column = &table->columns[width];

		column->filled += !!field.len;
		if (bw_parse_any(field, &reader->parsed))
			continue;
		column->entries++;
		column->addresses += reader->parsed.entry.kind != BW_KEY;
		column->urls += reader->parsed.from_url;
	}
	if (!table->rows++)
		table->first_width = width;
	table->split_rows += width > 1;
	table->even_rows += width == table->first_width;
}

static bool holds_entries(const struct column *column)
{
	return column->entries && 2 * column->entries >= column->filled;
}

static bool has_entries(const struct table *table)
{
	for (unsigned int i = 0; i < COLUMNS_MAX; i++)
		if (holds_entries(&table->columns[i]))
			return true;
	return false;
}

static unsigned int score(const struct table *table)
{
	return (table->layout.width > 1) * 2 * ROWS_MAX + has_entries(table) * table->split_rows;
}

static void survey(struct bw_reader *reader, struct table *best)
{
	for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
		struct table table = { .layout.delimiter = *delimiter };
		struct bw_head_line sample = {};

		find_header(reader, &table, &sample);
		while (table.rows < ROWS_MAX && bw_head_next(reader->member, &sample))
			if (!bw_span_opens(sample.line, "#"))
				count_row(reader, &table, row_of(reader->member, &sample, *delimiter));
		if (*delimiter == ',' || score(&table) > score(best))
			*best = table;
	}
}

static bool has_known_name(const struct table *table)
{
	for (unsigned int i = 0; i < COLUMNS_MAX; i++)
		if (has_word(table->columns[i].name, ENTRY_WORDS) && holds_entries(&table->columns[i]))
			return true;
	return false;
}

/* A URL may hold commas, but hardly as many on each of several lines. */
static bool looks_like_columns(const struct table *table)
{
	return table->layout.delimiter == ',' && table->rows >= 3 && table->first_width >= 3 &&
	       table->even_rows == table->rows;
}

bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival)
{
	const char *wanted = reader->member->options->column;
	struct table table;
	bool split;

	survey(reader, &table);
	split = 2 * table.split_rows > table.rows;
	if (rival == &bw_json_format || (!has_entries(&table) && !(wanted && split)))
		return false;
	if (wanted && (split || table.layout.header))
		return true;
	if (!rival)
		return split || table.quoted || table.layout.header;
	if (table.layout.header && split && rival != &bw_dshield_format)
		return has_known_name(&table) || rival == &bw_plain_format;
	if (rival != &bw_plain_format)
		return false;
	if (!split)
		return table.layout.width == 1;
	/* With tabs, plain lines are those of a counted list, whatever a comment calls the columns. */
	return table.header_in_comment ? table.layout.delimiter != '\t' : looks_like_columns(&table);
}

static int choose_wanted(struct bw_reader *reader, struct table *table)
{
	const char *wanted = reader->member->options->column;
	u64 number;

	if (bw_span_number(bw_string_span(wanted), &number)) {
		table->layout.column = number - 1;
		if (number <= max(table->layout.width, table->first_width) || !table->rows)
			return 0;
	}
	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		table->layout.column = i;
		if (is_named(table->columns[i].name, wanted))
			return 0;
	}
	return bw_error("%s: there is no column \"%s\"; give --column a name from the header, or a number from 1 to %u",
			reader->member->name, wanted, max(table->layout.width, table->first_width));
}

/* How likely it is that a column is the one: 0 rules it out. */
static int rate_column(const struct column *column)
{
	if (has_word(column->name, LINK_WORDS) && 2 * column->addresses <= column->entries)
		return 0;
	if (holds_entries(column))
		return has_word(column->name, ENTRY_WORDS) ? 3 : 1;
	return bw_span_among(column->name, ENTRY_WORDS) ? 2 : 0;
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
	return bw_error("%s: it is unclear which column holds the entries%s; choose with --column, or give --format plain if this is no table",
			reader->member->name, list);
}

static int choose(struct bw_reader *reader, struct table *table)
{
	unsigned int equals = 0;
	int best = 1;

	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		int rating = rate_column(&table->columns[i]);

		if (rating < best)
			continue;
		equals = rating > best ? 1 : equals + 1;
		best = rating;
		table->layout.column = i;
	}
	/* If the commas are a part of its URLs after all, cutting there would widen them. */
	if (!table->layout.width && !table->layout.column && !table->quoted &&
	    table->columns->urls && table->layout.delimiter != '\t' && looks_like_columns(table) &&
	    table->columns[1].filled)
		equals = 0;
	return equals == 1 || !table->rows ? 0 : ask(reader, table);
}

int bw_table_layout(struct bw_reader *reader, struct bw_layout *layout)
{
	const struct column *column;
	struct table table;

	survey(reader, &table);
	if (reader->member->options->column ? choose_wanted(reader, &table) : choose(reader, &table))
		return -1;
	*layout = table.layout;
	column = &table.columns[min_t(unsigned int, layout->column, COLUMNS_MAX - 1)];
	layout->of_urls = has_word(column->name, URL_WORDS) || 2 * column->urls > column->entries;
	return 0;
}
