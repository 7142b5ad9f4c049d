/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of one line of CSV. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_ROW_H
#define BLOOMWALL_READ_FORMATS_TABLE_ROW_H

#include "entry/span.h"

struct bw_row {
	struct bw_span rest;
	char delimiter;
	bool in_quotes;		/* the line ended inside a field; if set at first, it starts in one */
	bool ended;
};

/* Trimmed and without its quotes, though those inside it are still doubled. */
bool bw_row_next(struct bw_row *row, struct bw_span *field);

#endif
