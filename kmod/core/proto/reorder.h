/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the pieces of a stream in order: TCP segments, or QUIC's CRYPTO frames. */
#ifndef BLOOMWALL_CORE_PROTO_REORDER_H
#define BLOOMWALL_CORE_PROTO_REORDER_H

#include "core/proto/parser.h"

/* How far ahead of a gap bytes are kept: the longest message, and as much again for its framing. */
#define BW_REORDER_WINDOW (2 * BW_MESSAGE_MAX)

/* Positions wrap around, as TCP's do. */
struct bw_reorder {
	struct bw_early *early;		/* copies of what came ahead of a gap, ascending */
	u32 next;			/* the first position not handed out; may be moved on */
};

/*
 * Takes the piece that starts at a position. True if it continues the stream, and then span is
 * narrowed to what is new. Otherwise it was old, or is kept, or the parser has the cause.
 */
bool bw_reorder_put(struct bw_reorder *order, struct bw_parser *parser, u32 position,
		    struct bw_data *span);

/* The kept bytes that now continue the stream, if any. They last until the next call. */
bool bw_reorder_take(struct bw_reorder *order, struct bw_heap *heap, struct bw_data *span);

void bw_reorder_clear(struct bw_reorder *order, struct bw_heap *heap);

/* Negative if position is behind. */
static inline s32 bw_reorder_ahead(const struct bw_reorder *order, u32 position)
{
	return position - order->next;
}

#endif
