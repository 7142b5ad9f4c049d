// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/record.h"
#include "entry/records.h"
#include "util/util.h"

int bw_records_next(struct bw_records *run, struct bw_entry *entry)
{
	int size;

	if (!run->len)
		return 0;
	size = bw_record_read(run->section, run->bytes, run->len, entry);
	if (size < 0)
		return bw_error("the list is damaged: one of its records is not a valid entry; compile or load it again from its source");
	run->bytes += size;
	run->len -= size;
	return 1;
}
