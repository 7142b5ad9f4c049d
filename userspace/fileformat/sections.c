// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/record.h"
#include "fileformat/sections.h"

static void index_block(u8 *index, u32 section, u64 offset)
{
	u8 *row = index + section * BW_INDEX_ROW;
	u64 count = get_unaligned_le64(row + 8);

	if (!count)
		put_unaligned_le64(offset, row);
	put_unaligned_le64(count + 1, row + 8);
}

/* All of a section's blocks but the last are padded in full, so each is found by arithmetic. */
static int flush(struct bw_sections_writer *writer, bool more)
{
	u32 len = writer->len;

	if (!len)
		return 0;
	writer->len = 0;
	index_block(writer->index, writer->section, writer->blocks->offset);
	return bw_block_write(writer->blocks, writer->section, writer->pending, len, more);
}

/* How many bytes of whole records fit in that room. */
static size_t fitting(unsigned int section, const u8 *records, size_t len, size_t room)
{
	size_t fit = 0;

	/* The size of every other record divides that of a block. */
	if (section != BLOOMWALL_SECTION_KEYS && section != BLOOMWALL_SECTION_EXCEPT_KEYS)
		return min(len, room);
	while (fit < len && fit + 2 + get_unaligned_le16(records + fit) <= room)
		fit += 2 + get_unaligned_le16(records + fit);
	return fit;
}

int bw_sections_write(void *context, unsigned int section, const void *records, size_t len)
{
	struct bw_sections_writer *writer = context;

	if (section != writer->section && flush(writer, false))
		return -1;
	writer->section = section;
	while (len) {
		size_t fit = fitting(section, records, len, BW_BLOCK_ROOM - writer->len);

		memcpy(writer->pending + writer->len, records, fit);
		writer->len += fit;
		records += fit;
		len -= fit;
		if (len && flush(writer, true))
			return -1;
	}
	return 0;
}

int bw_sections_finish(struct bw_sections_writer *writer)
{
	return flush(writer, false) ?:
	       bw_block_write(writer->blocks, BW_BLOCK_INDEX, writer->index, BW_INDEX_SIZE, false);
}

static bool precedes(const struct bw_entry *a, const struct bw_entry *b)
{
	if (a->kind == BW_IPV4)
		return a->v4.last < b->v4.first;
	if (a->kind == BW_IPV6)
		return bw_ip6_less(a->v6.last, b->v6.first);
	return bw_key_compare(a->key, b->key) < 0;
}

/* last is the record before the block, if follows is set, and becomes the block's own last. */
static int check_records(const char *name, const struct bw_block *block, struct bw_entry *last,
			 bool follows, u16 *starts)
{
	struct bw_entry entry;
	int count = 0, size;

	for (u32 at = 0; at < block->len; at += size, count++) {
		size = bw_record_read(block->type, block->payload + at, block->len - at, &entry);
		if (size < 0)
			return bw_damaged(name, block->offset, "a block contains an invalid entry");
		if ((at || follows) && !precedes(last, &entry))
			return bw_damaged(name, block->offset, "its entries are out of order");
		if (starts)
			starts[count] = at;
		*last = entry;
	}
	return count;
}

int bw_sections_find_records(const char *name, const struct bw_block *block, u16 *starts)
{
	struct bw_entry last;

	return check_records(name, block, &last, false, starts);
}

struct bw_approx *bw_sections_filter(const char *name, const struct bw_block *block,
				     bw_block_fetch *fetch, void *context, u64 *bytes)
{
	struct bloomwall_fill fill;
	struct bw_approx *approx;
	const char *why;

	if (bw_approx_view(block->payload, block->len, fetch, context, &approx, &why)) {
		bw_error("%s: %s", name, why);
		return NULL;
	}
	bw_approx_fill(approx, &fill);
	*bytes = fill.bits / 8;
	return approx;
}

struct seen {
	u8 index[BW_INDEX_SIZE];
	struct bw_block previous;	/* its len is 0 before the first */
	struct bw_entry last;
	u8 last_key[BLOOMWALL_MAX_KEY];
	u64 bits_due;			/* in bytes */
	bool has_keys;
};

static bool in_place(const struct seen *seen, const struct bw_block *block)
{
	const struct bw_block *previous = &seen->previous;

	if (!block->len || block->type >= __BLOOMWALL_SECTION_COUNT || block->type < previous->type)
		return false;
	if (block->type == BLOOMWALL_SECTION_FILTER)
		return previous->type != block->type && !seen->has_keys;
	if (block->type == BLOOMWALL_SECTION_FILTER_BITS)
		return block->len == min_t(u64, seen->bits_due, BW_BLOCK_ROOM);
	return !previous->len || previous->type != block->type ||
	       previous->len + previous->padding == BW_BLOCK_ROOM;
}

static int check_block(struct seen *seen, const char *name, const struct bw_block *block)
{
	bool follows = seen->previous.len && seen->previous.type == block->type;

	if (!in_place(seen, block))
		return bw_damaged(name, block->offset, "a block is out of place");
	seen->previous = *block;
	index_block(seen->index, block->type, block->offset);

	if (block->type == BLOOMWALL_SECTION_FILTER_BITS) {
		seen->bits_due -= block->len;
		return 0;
	}
	if (block->type == BLOOMWALL_SECTION_FILTER) {
		struct bw_approx *approx = bw_sections_filter(name, block, NULL, NULL,
							      &seen->bits_due);

		bw_approx_free(approx);
		return approx ? 0 : -1;
	}
	if (check_records(name, block, &seen->last, follows, NULL) < 0)
		return -1;
	if (seen->last.kind == BW_KEY)
		seen->last.key.bytes = memcpy(seen->last_key, seen->last.key.bytes,
					      seen->last.key.len);
	seen->has_keys |= block->type == BLOOMWALL_SECTION_KEYS;
	return 0;
}

int bw_sections_read(struct bw_block_reader *reader, bw_records_fn *each, void *context)
{
	const struct bw_block *block = &reader->block;
	struct seen seen = {};

	while (block->type != BW_BLOCK_INDEX) {
		if (check_block(&seen, reader->name, block) ||
		    (each && each(context, block->type, block->payload, block->len)) ||
		    bw_blocks_next(reader))
			return -1;
	}
	if (seen.bits_due)
		return bw_damaged(reader->name, block->offset, "its filter is incomplete");
	if (block->len != BW_INDEX_SIZE || block->padding ||
	    memcmp(block->payload, seen.index, BW_INDEX_SIZE))
		return bw_damaged(reader->name, block->offset, "its index is wrong");
	return bw_blocks_next(reader);
}
