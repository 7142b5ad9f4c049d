// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "cli/cli.h"
#include "read/formats/row.h"
#include "read/formats/table.h"
#include "read/formats/value.h"

#define COLUMNS_MAX BW_COLUMNS_MAX
#define ROWS_MAX 200
#define TITLE_ROWS_MAX 30

/* Words in the names of columns that hold entries, and of those that hold their paperwork. */
#define URL_WORDS "url urls uri"
#define ENTRY_WORDS URL_WORDS " domain domains domainname host hosts hostname fqdn ip ips ipv4 ipv6 ipaddr ipaddress dstip srcip address addr cidr prefix subnet netblock network range ioc indicator site website entry"
#define LINK_WORDS "link permalink detail details ref reference references referer referrer report reporter source info target screenshot"

/* How many of the sampled cells of a column are of each kind. */
struct column {
	struct bw_span name;
	unsigned int filled, entries, addresses, urls;
	unsigned int blocks, allows, types;	/* such as "deny", "allow" and "ip-dst" */
	unsigned int words, bare_masks;		/* words have no dot */
	unsigned int repeats;			/* entries with the host of the first */
	struct bw_span first_host;

	/* With the cell before it. */
	unsigned int ranges, aligned_ranges, near_ranges, masks, aligned_masks;
};

struct table {
	struct bw_layout layout;
	bool header_in_comment;
	bool quoted;
	unsigned int rows, split_rows, even_rows, first_width;
	unsigned int url_rows;		/* that look like one URL with delimiters in it */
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
	column->bare_masks += bw_is_mask(field);
	if (bw_parse_any(field, &reader->parsed)) {
		if (!field.len || field.len > 24 || bw_is_digit(*field.text))
			return;
		column->blocks += bw_span_among(field, "block blocked deny denied drop reject ban blacklist blocklist");
		column->allows += bw_intent_of_value(BW_ROLE_NONE, field) ||
				  bw_span_among(field, "accept pass direct");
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

static bool is_most(unsigned int count, const struct column *column)
{
	return count && 10 * count >= 7 * column->filled;
}

static bool is_type_column(const struct column *column)
{
	if (column->name.len)
		return bw_heading_of(column->name).role == BW_ROLE_TYPE && column->types;
	return column->types && 3 * column->types >= column->filled;
}

/* What a column is to the one before it, by their values alone: BW_ROLE_LAST or BW_ROLE_MASK. */
static enum bw_field_role pair_role(const struct table *table, const struct column *column)
{
	/* After a tab or a space, a number is a count, unless all are a network's. */
	bool spaced = bw_is_one_of(table->layout.delimiter, " \t");

	if (is_most(column->masks, column) &&
	    (spaced ? column->aligned_masks == column->masks && (column->addresses || table->rows > 1) :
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

/* Finds the two columns of a range, or of an address and its mask. */
static bool find_pair(const struct table *table, struct bw_layout *layout)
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

static bool holds_entries(const struct column *column)
{
	return column->entries && 2 * column->entries >= column->filled;
}

static bool has_entries(const struct table *table)
{
	bool typed = false, some = false;
	struct bw_layout pair;

	for (unsigned int i = 0; i < COLUMNS_MAX; i++) {
		const struct column *column = &table->columns[i];

		if (holds_entries(column))
			return true;
		typed |= column->filled && is_type_column(column);
		some |= column->entries;
	}
	return (typed && some) || find_pair(table, &pair);
}

static unsigned int score(const struct table *table)
{
	return (table->layout.width > 1) * 2 * ROWS_MAX + has_entries(table) * table->split_rows;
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

static void survey(struct bw_reader *reader, struct table *best)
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
		/* Spaces part the words of any text, so they make a table only of ranges and masks. */
		if (*delimiter == ' ' && !find_pair(&table, &pair))
			break;
		if (*delimiter == '|' && !has_entries(&table))
			continue;
		if (*delimiter == ',' || score(&table) > score(best))
			*best = table;
	}
}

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

/* Two addresses on each line, in order and close together: a range, or just two addresses. */
static bool may_be_ranges(const struct table *table)
{
	return table->rows > 1 && table->first_width == 2 && table->even_rows == table->rows &&
	       table->columns[1].addresses == table->rows && table->columns[1].near_ranges == table->rows;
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
		if (is_action_column(column) || is_type_column(column))
			return true;
		labelled |= !holds_entries(column) &&
			    2 * (table->rows < 3 ? column->words : column->filled) > table->rows;
		linked |= i && column->urls > 1 && column->repeats == table->rows && !table->columns->urls;
	}
	if (table->layout.delimiter != ',' && table->layout.delimiter != '|' && table->first_width < 3)
		return false;
	return (labelled || linked) && !may_split_urls(table);
}

bool bw_is_table_rule(struct bw_span line)
{
	return bw_span_within(line, "|-+=: \t") == line.len;
}

bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival)
{
	const struct bw_read_options *options = reader->member->options;
	struct bw_layout pair;
	struct table table;
	bool split;

	if (rival == &bw_delegated_format)
		return false;
	survey(reader, &table);
	split = 2 * table.split_rows > table.rows;
	if (!has_entries(&table) && !(options->column && split))
		return false;
	if (options->column && (split || table.layout.header))
		return true;
	if (rival == &bw_ruleset_format)
		return table.layout.header && bw_span_among(table.columns->name, "type kind");
	if (!rival)
		return (split && table.layout.delimiter != '|') || table.quoted || table.layout.header ||
		       (split && table.even_rows == table.rows);
	if (rival == &bw_dshield_format)
		return options->nr_where || has_action(&table);
	if (table.layout.header && split)
		return has_known_name(&table) || rival == &bw_plain_format;
	if (rival != &bw_plain_format)
		return false;
	if (!split)
		return table.layout.width == 1;
	/* The delimiters are in the lines' comments. */
	if (!holds_entries(table.columns) && !table.header_in_comment && !is_type_column(table.columns) &&
	    !is_action_column(table.columns))
		return false;
	if (find_pair(&table, &pair) || may_be_ranges(&table) || has_other_columns(&table))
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
		typed |= other->filled && is_type_column(other);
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
	if (may_be_ranges(table))
		return bw_error("%s: it is unclear whether each line is a range or two addresses; give --column 1-2 for ranges, or --format plain",
				reader->member->name);
	return bw_error("%s: it is unclear which column holds the entries%s; choose with --column, or give --format plain if this is no table",
			reader->member->name, list);
}

static int choose(struct bw_reader *reader, struct table *table)
{
	unsigned int equals = 0;
	int best = 1;

	if (find_pair(table, &table->layout))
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
		else if (is_type_column(sample))
			column->role = is_generic ? BW_ROLE_TYPE : BW_ROLE_NONE;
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

	survey(reader, &table);
	if (reader->member->options->column ? choose_wanted(reader, &table) : choose(reader, &table))
		return -1;
	*layout = table.layout;
	describe_columns(reader, &table, layout);
	layout->whole_line = layout->width == 1 && layout->of_urls && !table.quoted &&
			     layout->delimiter == ',' && table.columns[1].filled;
	/* A row that is wider than nearly all the others has a delimiter in its URL. */
	if (!layout->width && layout->of_urls && !table.quoted && 3 * table.even_rows >= 2 * table.rows)
		layout->width = table.first_width;
	return 0;
}
