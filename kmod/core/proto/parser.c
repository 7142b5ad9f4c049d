// SPDX-License-Identifier: GPL-2.0-only
#include "core/proto/parser.h"

#define SMALLEST_BUFFER 64

static bool grow(struct bw_buffer *buffer, struct bw_heap *heap, u32 needed)
{
	u32 size = max_t(u32, SMALLEST_BUFFER, BIT(fls64(needed - 1)));
	struct bw_buffer grown = { heap->alloc(heap, size), buffer->len, size };

	if (!grown.bytes)
		return false;
	if (buffer->len)
		memcpy(grown.bytes, buffer->bytes, buffer->len);
	bw_buffer_free(buffer, heap);
	*buffer = grown;
	return true;
}

/**
 * bw_buffer_append() - append bytes to a buffer, which grows as needed
 * @buffer: the buffer
 * @parser: the parser context of the packet
 * @bytes: the bytes
 * @len: their number
 *
 * Return: false if there is no memory. The cause is then recorded in @parser.
 */
bool bw_buffer_append(struct bw_buffer *buffer, struct bw_parser *parser, const u8 *bytes, u32 len)
{
	if (!len)
		return true;
	if (buffer->len + len > buffer->size && !grow(buffer, parser->heap, buffer->len + len)) {
		bw_parser_fail(parser, BW_NO_MEMORY);
		return false;
	}
	memcpy(buffer->bytes + buffer->len, bytes, len);
	buffer->len += len;
	return true;
}

enum bw_progress bw_gather(struct bw_buffer *kept, struct bw_parser *parser, struct bw_data *span,
			   u32 len, const u8 **field)
{
	const u8 *from = span->at;
	u32 taken = bw_data_skip(span, len - kept->len);

	*field = from;
	if (taken == len)
		return BW_READ_END;
	if (!bw_buffer_append(kept, parser, from, taken))
		return BW_READ_FAILED;
	*field = kept->bytes;
	return kept->len == len ? BW_READ_END : BW_READ_ON;
}
