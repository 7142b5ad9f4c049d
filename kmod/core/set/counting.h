/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A counting Bloom filter. A key sets three bits of one word, which is all that a reader
 * touches, and counts itself in four bits of a separate array for each. A counter that reaches
 * 15 stays there, so removing a key that was added never clears a bit that another one needs.
 * One writer may run beside any number of readers.
 */
#ifndef BLOOMWALL_CORE_SET_COUNTING_H
#define BLOOMWALL_CORE_SET_COUNTING_H

#include "core/util/hash.h"

struct bw_counting {
	unsigned int shift;
	size_t capacity;
	u8 *counters;
	u64 words[];
};

/* For at least that many keys, or NULL. */
struct bw_counting *bw_counting_new(size_t keys);
void bw_counting_free(struct bw_counting *filter);
size_t bw_counting_bytes(const struct bw_counting *filter);

void bw_counting_add(struct bw_counting *filter, u64 hash);

/* Only for a hash that was added. */
void bw_counting_remove(struct bw_counting *filter, u64 hash);

static inline bool bw_counting_has(const struct bw_counting *filter, u64 hash)
{
	return !(bw_three_bits(hash) & ~READ_ONCE(filter->words[hash >> filter->shift]));
}

#endif
