/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding a table's delimiter, its header and what each column is for. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_TABLE_H
#define BLOOMWALL_READ_FORMATS_TABLE_TABLE_H

#include "read/formats/table/layout.h"
#include "read/parser/reader.h"

/* rival is the format that most lines would otherwise be read as, or NULL. */
bool bw_is_table(struct bw_reader *reader, const struct bw_format *rival);

/* Returns -1 after reporting that the column is unclear. */
int bw_table_layout(struct bw_reader *reader, struct bw_layout *layout);

#endif
