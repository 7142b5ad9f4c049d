/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An IPv4 set is a bitmap of all 2^32 addresses, divided into 65,536 chunks of one /16 each. An
 * empty chunk takes one bit. Each other one has a descriptor, which says where its 16-bit items
 * start and which of four forms they have, whichever is smallest.
 *
 * For 192.0.2.1, 192.0.2.9, 198.18.0.0/15 and 198.51.100.0/24:
 *
 *	chunk		descriptor	items
 *	192.0		ARRAY at 0	2.1, 2.9	the addresses
 *	198.18		FULL at 2	198.18, 198.19	first and last of the full chunks in a row
 *	198.19		FULL at 2
 *	198.51		RUNS at 4	100.0, 100.255	first and last address of each run
 *			end at 6
 *
 * The fourth form, BITS, is 4,096 items with one bit for each address. To look up 198.51.100.7,
 * take its group of 32 chunks. The group's rank (1) and the bits of used below that of 198.51 (2)
 * add up to descriptor 3, whose items end where those of the next one start.
 */
#ifndef BLOOMWALL_CORE_SET_IPV4_LAYOUT_H
#define BLOOMWALL_CORE_SET_IPV4_LAYOUT_H

#include "core/util/entry.h"

#define BW_CHUNK_SIZE 65536
#define BW_CHUNK_WORDS (BW_CHUNK_SIZE / 16)
#define BW_GROUPS (65536 / 32)
#define BW_FORM_BITS 2

enum bw_chunk_form {
	BW_CHUNK_ARRAY,
	BW_CHUNK_RUNS,
	BW_CHUNK_BITS,
	BW_CHUNK_FULL,
};

struct bw_chunk_group {
	u32 used;
	u32 rank;	/* chunks used in all earlier groups */
};

struct bw_ipv4_set {
	size_t size;
	u32 ranges;
	u32 item_count;
	const u16 *items;
	struct bw_chunk_group groups[BW_GROUPS];
	u32 descriptors[];	/* start << BW_FORM_BITS | form */
};

static inline enum bw_chunk_form bw_chunk_form(u32 descriptor)
{
	return descriptor % BIT(BW_FORM_BITS);
}

static inline u32 bw_chunk_start(u32 descriptor)
{
	return descriptor >> BW_FORM_BITS;
}

/* The number of items in one cache line. */
#define BW_CHUNK_WINDOW 32

struct bw_chunk {
	enum bw_chunk_form form;
	const u16 *items;
	u32 count;
};

/* Returns false if the chunk that the address belongs to is empty. */
static __always_inline bool bw_chunk_open(const struct bw_ipv4_set *set, u32 address,
					  struct bw_chunk *chunk)
{
	const struct bw_chunk_group *group = &set->groups[address >> 21];
	u32 bit = BIT((address >> 16) % 32);
	const u32 *descriptor;

	if (!(group->used & bit))
		return false;
	descriptor = &set->descriptors[group->rank + hweight32(group->used & (bit - 1))];
	chunk->form = bw_chunk_form(descriptor[0]);
	chunk->items = set->items + bw_chunk_start(descriptor[0]);
	chunk->count = bw_chunk_start(descriptor[1]) - bw_chunk_start(descriptor[0]);
	return true;
}

/*
 * Returns the index of the last item that is at most low, or 0 if there is none. If the items are
 * spread evenly, the answer is near an interpolated guess. Trying that first avoids the cache
 * misses of a full binary search.
 */
static __always_inline u32 bw_chunk_search(const struct bw_chunk *chunk, u16 low)
{
	const u16 *items = chunk->items;
	u32 at = 0, count = chunk->count;

	if (count > BW_CHUNK_WINDOW) {
		u32 guess = max_t(u32, low * count / BW_CHUNK_SIZE, BW_CHUNK_WINDOW / 2) -
			    BW_CHUNK_WINDOW / 2;

		guess = min(guess, count - BW_CHUNK_WINDOW - 1);
		if (low < items[guess]) {
			count = guess;
		} else if (low < items[guess + BW_CHUNK_WINDOW]) {
			at = guess;
			count = BW_CHUNK_WINDOW;
		} else {
			at = guess + BW_CHUNK_WINDOW;
			count -= at;
		}
	}
	for (; count > 1; count -= count / 2)
		at = items[at + count / 2] <= low ? at + count / 2 : at;
	return at;
}

static inline bool bw_chunk_has_bit(const u16 *bits, u32 low)
{
	return bits[low / 16] & BIT(low % 16);
}

/* This is bw_ipv4_find(), for the two paths that a flood of listed packets takes. */
static __always_inline int bw_ipv4_find_inline(const struct bw_ipv4_set *set, u32 address)
{
	struct bw_chunk chunk;
	u16 low = address;
	bool found = true;
	u32 at = 0;

	if (!bw_chunk_open(set, address, &chunk))
		return -1;

	if (chunk.form == BW_CHUNK_BITS) {
		at = low / 16;
		found = bw_chunk_has_bit(chunk.items, low);
	} else if (chunk.form != BW_CHUNK_FULL) {
		bool opens_run;

		at = bw_chunk_search(&chunk, low);
		opens_run = (chunk.form == BW_CHUNK_RUNS) & ~at;
		found = (chunk.items[at] == low) | (opens_run & (chunk.items[at] < low));
	}
	return found ? (int)(chunk.items - set->items + at) : -1;
}

#endif
