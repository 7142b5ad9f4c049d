// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/record.h"
#include "entry/records.h"
#include "util/util.h"

int bw_entry_of_record(unsigned int section, const u8 *from, size_t len, struct bw_entry *entry)
{
	int size = bw_record_read(section, from, len, entry);

	return size < 0 ? bw_error("the list is damaged: it holds something that is no entry") : size;
}

int bw_each_record(unsigned int section, const u8 *records, size_t len, bw_entry_fn *each,
		   void *context)
{
	int result = 0;

	for (size_t at = 0; at < len && !result;) {
		struct bw_entry entry;
		int size = bw_entry_of_record(section, records + at, len - at, &entry);

		result = size < 0 ? -1 : each(context, &entry);
		at += size;
	}
	return result;
}
