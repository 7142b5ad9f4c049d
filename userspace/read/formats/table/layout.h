/* SPDX-License-Identifier: GPL-2.0-only */
/* A table's delimiter, header and columns. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_LAYOUT_H
#define BLOOMWALL_READ_FORMATS_TABLE_LAYOUT_H

#include "read/formats/table/words.h"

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

#endif
