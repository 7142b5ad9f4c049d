/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a table's delimiter, its header and what each column is for. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_TABLE_H
#define BLOOMWALL_READ_FORMATS_TABLE_TABLE_H

#include "read/formats/table/words.h"
#include "read/parser/reader.h"

#define BW_COLUMNS_MAX 64

struct bw_layout {
	char delimiter;
	u64 header;		/* its line, or 0 */
	unsigned int width;	/* that no row may pass, or 0 */
	unsigned int column;
	bool of_urls;
	bool whole_line;	/* there is one column, whose URLs may have commas */

	/* The entry's second half, if second_role is BW_ROLE_LAST or BW_ROLE_MASK. */
	unsigned int second;
	enum bw_field_role second_role;

	struct bw_column {
		char name[64];
		enum bw_field_role role;
		bool allows;	/* it lists what to let through */
		u32 conditions;	/* of --where */
	} columns[BW_COLUMNS_MAX];
};

/* rival is the format that most lines would otherwise be read as, or NULL. */
bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival);

/* Returns -1 after reporting that the column is unclear. */
int bw_table_layout(struct bw_reader *reader, struct bw_layout *layout);

/* Whether a line only draws the table, as "|---|---|" does. */
bool bw_is_table_rule(struct bw_span line);

/* The line without its ending, but with its indentation, in which tabs may be delimiters. */
struct bw_span bw_table_line(struct bw_span line);

#endif
