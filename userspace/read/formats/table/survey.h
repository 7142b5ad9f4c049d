/* SPDX-License-Identifier: GPL-2.0-only */
/* What the first rows of a text hold, if it is read as a table. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_SURVEY_H
#define BLOOMWALL_READ_FORMATS_TABLE_SURVEY_H

#include "read/formats/table/layout.h"
#include "read/parser/reader.h"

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
	unsigned int indicator_types;		/* types that no rule set has: "ip", "md5" */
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

/* Whether a line only draws the table, as "|---|---|" does. */
bool bw_is_table_rule(struct bw_span line);

/* The line without its ending, but with its indentation, in which tabs may be delimiters. */
struct bw_span bw_table_line(struct bw_span line);

/* Tries each delimiter, and fills in the table for the best. */
void bw_survey(struct bw_reader *reader, struct table *best);

bool bw_has_entries(const struct table *table);
bool bw_is_type_column(const struct column *column);

/* Finds the two columns of a range, or of an address and its mask. */
bool bw_find_pair(const struct table *table, struct bw_layout *layout);

static inline bool is_most(unsigned int count, const struct column *column)
{
	return count && 10 * count >= 7 * column->filled;
}

static inline bool holds_entries(const struct column *column)
{
	return column->entries && 2 * column->entries >= column->filled;
}

/* Two addresses on each line, in order and close together, may be a range or two entries. */
bool bw_may_be_ranges(const struct table *table);

#endif
