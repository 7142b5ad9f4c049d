/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A counting Bloom filter. A key sets three bits of one word, and a reader touches only that word.
 * Each bit also has a four-bit counter, in a separate array. A counter that reaches 15 stays there,
 * so removing a key that was added never clears a bit that another key needs. One writer may run
 * concurrently with any number of readers.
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

struct bw_counting *bw_counting_new(size_t keys);
void bw_counting_free(struct bw_counting *filter);
size_t bw_counting_bytes(const struct bw_counting *filter);

void bw_counting_add(struct bw_counting *filter, u64 hash);

void bw_counting_remove(struct bw_counting *filter, u64 hash);

/**
 * bw_counting_has() - look up a key in a counting Bloom filter
 * @filter: the filter
 * @hash: the hash of a key
 *
 * Return: true if the key may have been added, and false if it certainly was not.
 */
static inline bool bw_counting_has(const struct bw_counting *filter, u64 hash)
{
	return !(bw_three_bits(hash) & ~READ_ONCE(filter->words[hash >> filter->shift]));
}

#endif
