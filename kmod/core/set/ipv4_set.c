// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv4_layout.h"
#include "core/set/ipv4_set.h"
#include "core/util/mem.h"

void bw_ipv4_free(struct bw_ipv4_set *set)
{
	if (set)
		bw_free(set, set->size);
}

size_t bw_ipv4_bytes(const struct bw_ipv4_set *set)
{
	return bw_footprint(set->size);
}

u32 bw_ipv4_positions(const struct bw_ipv4_set *set)
{
	return set->item_count;
}

u32 bw_ipv4_ranges(const struct bw_ipv4_set *set)
{
	return set->ranges;
}

int bw_ipv4_find(const struct bw_ipv4_set *set, u32 address)
{
	return bw_ipv4_find_inline(set, address);
}

/* Returns the first address, starting at low, whose bit has that value, or BW_CHUNK_SIZE. */
static u32 scan_bits(const u16 *bits, u32 low, bool value)
{
	for (; low < BW_CHUNK_SIZE; low = (low | 15) + 1) {
		u32 word = (u16)(value ? bits[low / 16] : ~bits[low / 16]) >> low % 16;

		if (word)
			return low + __ffs64(word);
	}
	return BW_CHUNK_SIZE;
}

static void take_item(struct bw_ipv4_walk *walk, struct bw_range4 *piece)
{
	u32 base = walk->from & ~U16_MAX;

	*piece = (struct bw_range4){ base | walk->item[0], base | walk->item[walk->runs] };
	walk->item += 1 + walk->runs;
}

/* Looks only in one chunk. The piece may start before walk->from. */
static bool seek_in_chunk(struct bw_ipv4_walk *walk, const struct bw_chunk *chunk,
			  struct bw_range4 *piece)
{
	u32 base = walk->from & ~U16_MAX, low = walk->from & U16_MAX, at;

	switch (chunk->form) {
	case BW_CHUNK_FULL:
		*piece = (struct bw_range4){ base, (u32)chunk->items[1] << 16 | U16_MAX };
		return true;
	case BW_CHUNK_BITS:
		at = scan_bits(chunk->items, low, true);
		piece->first = base + at;
		piece->last = base + scan_bits(chunk->items, at, false) - 1;
		return at < BW_CHUNK_SIZE;
	default:
		at = bw_chunk_search(chunk, low);
		at += chunk->items[at] < low;
		if (at == chunk->count)
			return false;
		walk->runs = chunk->form == BW_CHUNK_RUNS;
		walk->item = chunk->items + at - at % (1 + walk->runs);
		walk->end = chunk->items + chunk->count;
		take_item(walk, piece);
		return true;
	}
}

static bool seek(struct bw_ipv4_walk *walk, struct bw_range4 *piece)
{
	while (walk->from <= U32_MAX) {
		u32 later = walk->set->groups[walk->from >> 21].used >> (walk->from >> 16) % 32;
		struct bw_chunk chunk;

		if (bw_chunk_open(walk->set, walk->from, &chunk) && seek_in_chunk(walk, &chunk, piece))
			return true;
		walk->from = (walk->from | (later ? U16_MAX : BIT(21) - 1)) + 1;
	}
	return false;
}

bool bw_ipv4_step(struct bw_ipv4_walk *walk, struct bw_range4 *piece)
{
	if (walk->item != walk->end)
		take_item(walk, piece);
	else if (!seek(walk, piece))
		return false;
	walk->from = piece->last + 1ULL;
	return true;
}

/*
 * Returns the start of the run of consecutive addresses that includes address, which is in the set.
 * Only this chunk's items are read, so the run may start even earlier.
 */
static u32 first_in_row(const struct bw_chunk *chunk, u32 address)
{
	u32 low = address & U16_MAX, at;

	switch (chunk->form) {
	case BW_CHUNK_FULL:
		return (u32)chunk->items[0] << 16;
	case BW_CHUNK_BITS:
		while (low && bw_chunk_has_bit(chunk->items, low - 1))
			low = chunk->items[(low - 1) / 16] == U16_MAX ? (low - 1) & ~15 : low - 1;
		break;
	case BW_CHUNK_RUNS:
		low = chunk->items[bw_chunk_search(chunk, low) & ~1];
		break;
	case BW_CHUNK_ARRAY:
		for (at = bw_chunk_search(chunk, low); at && chunk->items[at - 1] == low - 1; at--)
			low--;
	}
	return (address & ~U16_MAX) | low;
}

/**
 * bw_ipv4_next() - find the range that contains an address, or else the first one after it
 * @set: the set
 * @from: the address
 * @range: receives the whole range
 *
 * Return: false if there is no such range.
 */
bool bw_ipv4_next(const struct bw_ipv4_set *set, u32 from, struct bw_range4 *range)
{
	struct bw_ipv4_walk walk = { .set = set, .from = from };
	struct bw_range4 piece;
	struct bw_chunk chunk;

	if (!bw_ipv4_step(&walk, range))
		return false;
	while (bw_ipv4_step(&walk, &piece) && piece.first - 1 == range->last)
		range->last = piece.last;

	if (range->first > from)
		return true;
	while (range->first && bw_ipv4_has(set, range->first - 1) &&
	       bw_chunk_open(set, range->first - 1, &chunk))
		range->first = first_in_row(&chunk, range->first - 1);
	return true;
}
