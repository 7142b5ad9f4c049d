/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsed rules in a spool, in the order they were read, to be gone through as often as needed. */
#ifndef BLOOMWALL_READ_PARSER_JOURNAL_H
#define BLOOMWALL_READ_PARSER_JOURNAL_H

#include "core/util/entry.h"
#include "entry/span.h"
#include "util/spool.h"

struct bw_journal_item {
	struct bw_entry entry;
	u8 type, detail;		/* these two are the caller's */
	u64 number;			/* of the line; kept only if the line is not empty */
	struct bw_span line;		/* only its start is kept: enough to quote it */
};

#define BW_JOURNAL_LINE_MAX 160

/* Both return 0, or -1 after reporting. So does visit(), whose item lasts only for the call. */
int bw_journal_add(struct bw_spool *journal, const struct bw_journal_item *item);
int bw_journal_walk(const struct bw_spool *journal,
		    int (*visit)(void *context, const struct bw_journal_item *item), void *context);

#endif
