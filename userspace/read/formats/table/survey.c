// SPDX-License-Identifier: GPL-2.0-only
#include "read/formats/table/row.h"
#include "read/formats/table/survey.h"
#include "read/parser/vocabulary.h"
#include "read/formats/table/value.h"

struct bw_span bw_table_line(struct bw_span line)
{
	struct bw_span trimmed = bw_span_trim(line);

	while (trimmed.len && trimmed.text > line.text && bw_is_one_of(trimmed.text[-1], " \t")) {
		trimmed.text--;
		trimmed.len++;
	}
	return trimmed;
}

bool bw_is_table_rule(struct bw_span line)
{
	return bw_span_within(line, "|-+=: \t") == line.len;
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
	struct bw_span field, last = {};

	for (*width = 0; bw_row_next(&row, &field); ++*width) {
		bool is_wanted = wanted && !is_numbered(wanted) && is_named(field, wanted);

		if (!is_wanted && (!bw_parse_any(field, &reader->parsed) ||
				   (*width == 1 && bw_looks_like_range(last, field))))
			return -1;
		/* A row of typed indicators whose value is none of ours: "md5,0123..." */
		if (field.len >= 32 && bw_span_within(field, "0123456789abcdefABCDEF") == field.len)
			return -1;
		last = field;
		filled += !!field.len;
		named |= bw_has_word(field, ENTRY_WORDS);
		exactly |= is_wanted || bw_span_among(field, ENTRY_WORDS " value");
		named |= field.len <= 16 && bw_heading_of(field).role == BW_ROLE_LAST;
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

/* "Source:,https://publisher.example/" above the header, whose URL is not the first entry. */
static bool is_caption(struct bw_row row)
{
	struct bw_span first;

	return bw_row_next(&row, &first) && !row.ended && bw_span_until(first, ".:") + 1 == first.len &&
	       bw_span_chop(&first, ":") && bw_heading_of(first).holds < BW_HOLDS_INDICATORS;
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
		if (bw_is_table_rule(sample.line))
			continue;
		titles++;
		if (best < 2 && is_caption(row))
			continue;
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

static struct bw_span host_of(struct bw_span text)
{
	text = bw_span_from(text, bw_canon_scheme(bw_span_bytes(text), text.len));
	return bw_span_first(text, bw_span_until(text, "/?"));
}

static void count_pair(struct column *column, struct bw_span before, struct bw_span field)
{
	struct bw_entry address;
	struct bw_parsed pair;

	if (!field.len || !bw_parse_bound(before, &address))
		return;
	if (bw_is_mask(field) && !bw_parse_pair(before, field, BW_ROLE_MASK, &pair)) {
		column->masks++;
		/* A count of 3 after an address is no prefix length: that has no host bits. */
		if (address.kind == BW_IPV4)
			column->aligned_masks += bw_span_until(field, "./") < field.len ||
						 (pair.entry.v4.first == address.v4.first &&
						  pair.entry.v4.last - address.v4.first >= 3);
		else
			column->aligned_masks += !bw_ip6_less(pair.entry.v6.first, address.v6.first) &&
						 bw_ip6_less(address.v6.first, pair.entry.v6.last);
	} else if (bw_is_digit(before.text[before.len - 1]) && before.len < 7 && address.kind == BW_IPV4) {
		column->ranges += bw_span_is(before, "0") && bw_looks_like_range(before, field);
	} else if (!bw_parse_pair(before, field, BW_ROLE_LAST, &pair)) {
		column->ranges++;
		column->aligned_ranges += bw_looks_like_range(before, field);
		column->near_ranges += address.kind == BW_IPV4 ?
				       pair.entry.v4.last - address.v4.first < 1 << 16 :
				       pair.entry.v6.last.hi == address.v6.first.hi;
	}
}

static void count_cell(struct bw_reader *reader, struct column *column, struct bw_span field)
{
	struct bw_span host;

	column->filled += !!field.len;
	column->words += field.len && !bw_span_has(field, '.');
	column->bare_masks += bw_is_mask(field) || bw_span_starts(field, "0.0.");
	if (bw_parse_any(field, &reader->parsed)) {
		if (!field.len || field.len > 24 || bw_is_digit(*field.text))
			return;
		column->blocks += bw_word_find(field).class == BW_WORD_BLOCK &&
				  !bw_span_is(field, "black");
		column->allows += bw_intent_of_value(BW_ROLE_NONE, field) ||
				  bw_span_among(field, "accept pass direct");
		column->indicator_types += bw_span_among(field, "ip ipv4 ipv6 ip-src ip-dst cidr url uri hostname md5 sha1 sha256 email filename");
		column->types += bw_span_until(field, " ") == field.len &&
				 bw_has_word(field, "ip ipv4 ipv6 domain hostname url cidr fqdn");
		return;
	}
	host = host_of(field);
	if (!column->entries++)
		column->first_host = host;
	column->repeats += host.len == column->first_host.len &&
			   !memcmp(host.text, column->first_host.text, host.len);
	column->addresses += reader->parsed.entry.kind != BW_KEY;
	column->urls += reader->parsed.from_url;
}

/* "http://a.example/map?at=1,2" and "http://a.example/w_1,h_2/x.png" go on past a comma. */
static bool is_one_url(struct bw_row row)
{
	struct bw_span first = bw_span_cut(&row.rest, row.delimiter);
	struct bw_span second = bw_span_cut(&row.rest, row.delimiter);

	return bw_span_has(first, '?') ||
	       (!bw_span_has(second, ' ') && !bw_span_contains(second, "://") &&
		(bw_span_until(second, "/=&%.") < second.len || second.len < 2));
}

static void count_row(struct bw_reader *reader, struct table *table, struct bw_row row)
{
	struct bw_span field, before = {};
	unsigned int width;

	table->quoted |= !table->rows && bw_span_opens(bw_span_trim(row.rest), "\"");
	table->url_rows += is_one_url(row);
	for (width = 0; width < COLUMNS_MAX && bw_row_next(&row, &field); width++) {
		count_cell(reader, &table->columns[width], field);
		if (before.len)
			count_pair(&table->columns[width], before, field);
		before = field;
	}
	if (!table->rows++)
		table->first_width = width;
	table->split_rows += width > 1;
	table->even_rows += width == table->first_width;
}

bool bw_is_type_column(const struct column *column)
{
	if (column->name.len)
		return bw_heading_of(column->name).role == BW_ROLE_TYPE && column->types;
	return column->types && 3 * column->types >= column->filled;
}

/* What a column is to the one before it, by their values alone: BW_ROLE_LAST or BW_ROLE_MASK. */
static enum bw_field_role pair_role(const struct table *table, const struct column *column)
{
	/* After a tab or a space, a number is a count, as "top" prints it. */
	bool spaced = bw_is_one_of(table->layout.delimiter, " \t");

	if (is_most(column->masks, column) &&
	    (spaced ? column->addresses >= column->masks :
		      2 * column->aligned_masks >= column->masks))
		return BW_ROLE_MASK;
	if (!is_most(column->ranges, column))
		return BW_ROLE_NONE;
	if (2 * column->aligned_ranges >= column->ranges)
		return BW_ROLE_LAST;
	return column->addresses && 2 * (column->near_ranges + column->aligned_ranges) > column->ranges &&
	       (column->aligned_ranges || (table->first_width > 2 && !column[1].entries &&
					   column - table->columns < COLUMNS_MAX - 1)) ?
	       BW_ROLE_LAST : BW_ROLE_NONE;
}

bool bw_find_pair(const struct table *table, struct bw_layout *layout)
{
	const struct column *columns = table->columns;
	int first = -1, last = -1;

	for (int i = 0; i < COLUMNS_MAX; i++) {
		enum bw_field_role role = bw_heading_of(columns[i].name).role;
		bool bounds = is_most(columns[i].addresses, &columns[i]) ||
			      (columns[i].filled && !columns[i].entries &&
			       bw_has_word(columns[i].name, "ip ipstart ipend startip endip"));

		if (role == BW_ROLE_FIRST && bounds && (first < 0 || !columns[first].addresses))
			first = i;
		if (role == BW_ROLE_LAST && bounds && (last < 0 || !columns[last].addresses))
			last = i;
	}
	/* Mail from one address to another is no range. */
	if (first >= 0 && last >= 0 && (last != first + 1 || 2 * columns[last].ranges >= columns[last].filled)) {
		layout->column = first;
		layout->second = last;
		layout->second_role = BW_ROLE_LAST;
		return true;
	}
	for (int i = 1; i < COLUMNS_MAX - 1; i++) {
		enum bw_field_role role = pair_role(table, &columns[i]);

		if (columns[i].name.len && role == BW_ROLE_MASK && !columns[i].addresses)
			role = BW_ROLE_NONE;
		if (!role || (role == BW_ROLE_LAST && bw_has_word(columns[i].name, "dst dest destination")))
			continue;
		layout->column = i - 1;
		layout->second = i;
		layout->second_role = role;
		return true;
	}
	return false;
}

bool bw_may_be_ranges(const struct table *table)
{
	return table->rows > 1 && table->first_width == 2 && table->even_rows == table->rows &&
	       table->columns[1].addresses == table->rows &&
	       table->columns[1].near_ranges == table->rows;
}

bool bw_has_entries(const struct table *table)
{
	bool typed = false, some = false;
	struct bw_layout pair;

	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		const struct column *column = &table->columns[i];

		if (holds_entries(column))
			return true;
		typed |= column->filled && bw_is_type_column(column);
		some |= column->entries;
	}
	return (typed && some) || bw_find_pair(table, &pair);
}

static unsigned int score(const struct table *table)
{
	bool has_header = table->layout.width > 1;

	/* With the wrong delimiter, any row of data that contains it looks like a header. */
	if (!bw_has_entries(table))
		return has_header;
	return has_header * 2 * ROWS_MAX + table->split_rows;
}

/* Whether a line that is no comment has the delimiter, among the first that are sampled. */
static bool occurs(const struct bw_member *member, char delimiter)
{
	struct bw_head_line sample = {};

	for (unsigned int rows = 0; rows < TITLE_ROWS_MAX + 10 && bw_head_next(member, &sample);) {
		if (bw_span_opens(sample.line, "#"))
			continue;
		if (bw_span_has(row_of(member, &sample, delimiter).rest, delimiter))
			return true;
		rows++;
	}
	return false;
}

void bw_survey(struct bw_reader *reader, struct table *best)
{
	for (const char *delimiter = ",;\t| "; *delimiter; delimiter++) {
		struct table table = { .layout.delimiter = *delimiter };
		struct bw_head_line sample = {};
		struct bw_layout pair;

		if (*delimiter != ',' && !occurs(reader->member, *delimiter))
			continue;
		if (*delimiter == ' ' && score(best))
			break;
		find_header(reader, &table, &sample);
		while (table.rows < ROWS_MAX && bw_head_next(reader->member, &sample))
			if (!bw_span_opens(sample.line, "#") && !bw_is_table_rule(sample.line))
				count_row(reader, &table, row_of(reader->member, &sample, *delimiter));
		/* Any text has spaces, so they make a table only of ranges and masks. */
		if (*delimiter == ' ' && !bw_find_pair(&table, &pair) && !bw_may_be_ranges(&table))
			break;
		if (*delimiter == '|' && !bw_has_entries(&table))
			continue;
		if (*delimiter == ',' || score(&table) > score(best))
			*best = table;
	}
}
