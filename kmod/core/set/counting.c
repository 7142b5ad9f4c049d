// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/counting.h"
#include "core/util/mem.h"

/* With this many, a full filter has a false positive rate below 1%. */
#define KEYS_PER_WORD 4
#define MIN_WORDS 64
#define COUNTER_BYTES_PER_WORD 32
#define SATURATED 15

static size_t size_for(size_t capacity)
{
	return sizeof(struct bw_counting) +
	       capacity / KEYS_PER_WORD * (sizeof(u64) + COUNTER_BYTES_PER_WORD);
}

/**
 * bw_counting_new() - allocate an empty counting Bloom filter
 * @keys: the minimum capacity
 *
 * Return: the filter, or NULL if there is no memory.
 */
struct bw_counting *bw_counting_new(size_t keys)
{
	unsigned int order = fls64(max_t(size_t, keys / KEYS_PER_WORD, MIN_WORDS - 1));
	size_t capacity = (size_t)KEYS_PER_WORD << order;
	struct bw_counting *filter = bw_alloc(size_for(capacity));

	if (!filter)
		return NULL;
	filter->shift = 64 - order;
	filter->capacity = capacity;
	filter->counters = (u8 *)(filter->words + BIT(order));
	return filter;
}

/**
 * bw_counting_free() - free a counting Bloom filter
 * @filter: the filter, or NULL
 */
void bw_counting_free(struct bw_counting *filter)
{
	if (filter)
		bw_free(filter, size_for(filter->capacity));
}

/**
 * bw_counting_bytes() - calculate the memory that a counting Bloom filter uses
 * @filter: the filter
 *
 * Return: the number of bytes.
 */
size_t bw_counting_bytes(const struct bw_counting *filter)
{
	return bw_footprint(size_for(filter->capacity));
}

static void count(struct bw_counting *filter, u64 hash, int step)
{
	size_t index = hash >> filter->shift;
	u64 pattern, word = filter->words[index];

	for (pattern = bw_three_bits(hash); pattern; pattern &= pattern - 1) {
		unsigned int bit = __ffs64(pattern), shift = bit % 2 * 4;
		u8 *pair = &filter->counters[index * COUNTER_BYTES_PER_WORD + bit / 2];
		int counter = *pair >> shift & SATURATED;

		if (counter == SATURATED)
			continue;
		*pair += step * (1 << shift);
		word = counter + step ? word | BIT_ULL(bit) : word & ~BIT_ULL(bit);
	}
	WRITE_ONCE(filter->words[index], word);
}

/**
 * bw_counting_add() - add a key to a counting Bloom filter
 * @filter: the filter
 * @hash: the hash of a key
 */
void bw_counting_add(struct bw_counting *filter, u64 hash)
{
	count(filter, hash, 1);
}

/**
 * bw_counting_remove() - remove a key from a counting Bloom filter
 * @filter: the filter
 * @hash: the hash of a key that was added
 */
void bw_counting_remove(struct bw_counting *filter, u64 hash)
{
	count(filter, hash, -1);
}
