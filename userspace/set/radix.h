/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorting in memory. */
#ifndef BLOOMWALL_SET_RADIX_H
#define BLOOMWALL_SET_RADIX_H

#include "core/util/entry.h"

/* Writes the numbers to sorted, in ascending order. The input is left in any order. */
void bw_radix_numbers(u32 *numbers, u32 *sorted, size_t count);

struct bw_string {
	u64 word;		/* for the sort's own use */
	const u8 *record;	/* a length of 16 bits, the bytes, and 8 more that can be read */
};

static inline struct bw_key bw_string_bytes(const struct bw_string *string)
{
	return (struct bw_key){ string->record + 2, get_unaligned_le16(string->record) };
}

void bw_radix_strings(struct bw_string *strings, size_t count);

#endif
