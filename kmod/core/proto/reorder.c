// SPDX-License-Identifier: GPL-2.0-only
/*
 * Out-of-order bytes are stored in blocks that each cover a fixed span of the stream. Each byte has
 * a flag that says whether it was received. So a window needs at most 67 blocks, however small the
 * pieces are and in whatever order they come.
 */
#include "core/proto/reorder.h"

#define BLOCK_SPAN 504	/* makes a block 1 KiB */
#define WINDOW_BLOCKS (BW_REORDER_WINDOW / BLOCK_SPAN + 2)

struct bw_early {
	struct bw_early *next;
	u32 start;
	u32 used;	/* the offset after the last byte that was received */
	u8 received[BLOCK_SPAN];
	u8 bytes[BLOCK_SPAN];
};

static u32 block_start(const struct bw_reorder *order, u32 position)
{
	u32 origin = order->early ? order->early->start - WINDOW_BLOCKS * BLOCK_SPAN : order->next;

	return position - (position - origin) % BLOCK_SPAN;
}

/* Finds or creates the block with that start. The search begins at link. */
static struct bw_early **block_at(struct bw_early **link, struct bw_heap *heap, u32 start)
{
	struct bw_early *block;

	while (*link && (s32)((*link)->start - start) < 0)
		link = &(*link)->next;
	if (*link && (*link)->start == start)
		return link;
	block = heap->alloc(heap, sizeof(*block));
	if (!block)
		return NULL;
	memset(block, 0, offsetof(struct bw_early, bytes));
	block->start = start;
	block->next = *link;
	*link = block;
	return link;
}

static bool store(struct bw_reorder *order, struct bw_heap *heap, u32 position, struct bw_data span)
{
	u32 start = block_start(order, position), at = position - start;
	struct bw_early **link = &order->early;

	for (; span.at < span.end; start += BLOCK_SPAN, at = 0) {
		const u8 *from = span.at;
		u32 len = bw_data_skip(&span, BLOCK_SPAN - at);

		link = block_at(link, heap, start);
		if (!link)
			return false;
		memcpy((*link)->bytes + at, from, len);
		memset((*link)->received + at, 1, len);
		(*link)->used = max((*link)->used, at + len);
	}
	return true;
}

bool bw_reorder_put(struct bw_reorder *order, struct bw_parser *parser, u32 position,
		    struct bw_data *span)
{
	s32 ahead = bw_reorder_ahead(order, position);
	u32 room;

	if (ahead <= 0) {
		bw_data_skip(span, order->next - position);
		order->next += bw_data_len(*span);
		return span->at < span->end;
	}
	room = BW_REORDER_WINDOW - min_t(u32, ahead, BW_REORDER_WINDOW);
	if (bw_data_len(*span) > room) {
		bw_parser_fail(parser, BW_OUT_OF_WINDOW);
		span->end = span->at + room;
	}
	if (!store(order, parser->heap, position, *span))
		bw_parser_fail(parser, BW_NO_MEMORY);
	return false;
}

static void free_first(struct bw_reorder *order, struct bw_heap *heap)
{
	struct bw_early *block = order->early;

	order->early = block->next;
	heap->free(heap, block, sizeof(*block));
}

bool bw_reorder_take(struct bw_reorder *order, struct bw_heap *heap, struct bw_data *span)
{
	struct bw_early *block;
	const u8 *gap;
	u32 at, end;

	while (order->early && bw_reorder_ahead(order, order->early->start + order->early->used) <= 0)
		free_first(order, heap);
	block = order->early;
	if (!block || bw_reorder_ahead(order, block->start) > 0)
		return false;
	at = order->next - block->start;
	gap = memchr(block->received + at, 0, block->used - at);
	end = gap ? (u32)(gap - block->received) : block->used;
	*span = (struct bw_data){ block->bytes + at, block->bytes + end };
	order->next += end - at;
	return end > at;
}

void bw_reorder_clear(struct bw_reorder *order, struct bw_heap *heap)
{
	while (order->early)
		free_first(order, heap);
}
