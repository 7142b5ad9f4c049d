/* SPDX-License-Identifier: GPL-2.0-only */
/* What must hold of any entry, wherever it came from. */
#ifndef BLOOMWALL_FUZZ_ENTRIES_H
#define BLOOMWALL_FUZZ_ENTRIES_H

#include <assert.h>

#include "core/util/record.h"
#include "entry/text.h"

/* The kernel takes its record, and its text is printable and reads back as the same entry. */
static inline void check_entry(const struct bw_entry *entry)
{
	static u8 record[BW_RECORD_MAX], again[BW_RECORD_MAX];
	static struct bw_key_buffer buffer;
	static char text[BW_TEXT_MAX];
	size_t size = bw_record_write(entry, record), len = bw_format_entry(entry, text);
	struct bw_entry other;

	assert(bw_record_read(bw_section_of(entry), record, size, &other) == (int)size);
	for (size_t at = 0; at < len; at++)
		assert(text[at] > ' ' && text[at] < 0x7f);
	assert(bw_parse_entry(text, len, &other, &buffer) == BW_OK);
	assert(bw_section_of(&other) == bw_section_of(entry));
	assert(bw_record_write(&other, again) == size && !memcmp(record, again, size));
}

#endif
