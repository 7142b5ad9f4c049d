/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading the addresses out of any text log. */
#ifndef BLOOMWALL_EXTRAS_LOG_LOG_H
#define BLOOMWALL_EXTRAS_LOG_LOG_H

#include "core/util/entry.h"

enum bw_pick {
	BW_PICK_ALL,
	BW_PICK_FIRST,
	BW_PICK_LAST,
	BW_PICK_FIELD,		/* the first in one field */
};

struct bw_log_reader {
	enum bw_pick pick;
	u64 field;		/* counted from 1; spaces and tabs separate fields */

	/* Returns 0, or -1 after reporting. */
	int (*take)(void *context, const struct bw_entry *address);
	void *context;
};

int bw_log_read(const char *path, const struct bw_log_reader *reader);

#endif
