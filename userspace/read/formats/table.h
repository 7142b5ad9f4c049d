/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a table's delimiter, its header and the column that holds the entries. */
#ifndef BLOOMWALL_READ_TABLE_H
#define BLOOMWALL_READ_TABLE_H

#include "read/reader.h"

struct bw_layout {
	char delimiter;
	u64 header;		/* its line, or 0 */
	unsigned int width;	/* the header's, or 0 */
	unsigned int column;
	bool of_urls;
};

/* rival is the format that most lines would otherwise be read as, or NULL. */
bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival);

/* Returns -1 after reporting that the column is unclear. */
int bw_table_layout(struct bw_reader *reader, struct bw_layout *layout);

/* The line without its ending, but with its indentation, in which tabs may be delimiters. */
struct bw_span bw_table_line(struct bw_span line);

#endif
