/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the pieces of a stream in order: TCP segments, or QUIC's CRYPTO frames. */
#ifndef BLOOMWALL_CORE_PROTO_REORDER_H
#define BLOOMWALL_CORE_PROTO_REORDER_H

#include "core/proto/parser.h"

/*
 * Bytes are buffered up to this far beyond a gap. That allows for the longest message, and as much
 * again for its framing.
 */
#define BW_REORDER_WINDOW (2 * BW_MESSAGE_MAX)

/* Positions wrap around, as TCP's do. */
struct bw_reorder {
	struct bw_early *early;		/* out-of-order data, in ascending order */
	u32 next;			/* the next position to deliver; callers may advance it */
};

/*
 * Adds the piece that starts at position. Returns true if it continues the stream, and then trims
 * span to the new bytes. Otherwise the piece was a duplicate, or was buffered, or could not be
 * buffered for a cause that is recorded in the parser.
 */
bool bw_reorder_put(struct bw_reorder *order, struct bw_parser *parser, u32 position,
		    struct bw_data *span);

/*
 * Gets the buffered bytes that now continue the stream, or returns false if there are none. They
 * are valid until the next call.
 */
bool bw_reorder_take(struct bw_reorder *order, struct bw_heap *heap, struct bw_data *span);

void bw_reorder_clear(struct bw_reorder *order, struct bw_heap *heap);

/*
 * Returns how far position is beyond the next expected one. It is negative for an earlier position.
 */
static inline s32 bw_reorder_ahead(const struct bw_reorder *order, u32 position)
{
	return position - order->next;
}

#endif
