// SPDX-License-Identifier: GPL-2.0-only
/*
 * The input names pieces of a stream, four bytes each: an offset and a length. What comes out must
 * be what a plain array of flags says. Then the input's own bytes take those places in a stream.
 */
#include <assert.h>

#include "kunit/witness.h"

#define FIRST 0xffffc000U	/* so that positions wrap */
#define PIECE_MAX 2048
#define STREAM_MAX (U16_MAX + PIECE_MAX + 1)

static struct witness witness;
static u8 bytes[STREAM_MAX];

static u32 offset_of(const u8 *piece)
{
	return get_unaligned_le16(piece);
}

static u32 len_of(const u8 *piece)
{
	return 1 + get_unaligned_le16(piece + 2) % PIECE_MAX;
}

static void compare_with_flags(const u8 *data, size_t size)
{
	struct bw_reorder order = { .next = FIRST };
	u32 delivered = 0, expected = 0;
	bool come[STREAM_MAX] = {};

	for (const u8 *piece = data; piece + 4 <= data + size; piece += 4) {
		u32 at = offset_of(piece), end = at + len_of(piece);
		struct bw_data span = { bytes + at, bytes + end };
		bool more = bw_reorder_put(&order, &witness.parser, FIRST + at, &span);

		for (; more; more = bw_reorder_take(&order, &witness.heap, &span)) {
			assert(!memcmp(span.at, bytes + delivered, bw_data_len(span)));
			delivered += bw_data_len(span);
		}
		end = min(end, expected + BW_REORDER_WINDOW);
		if (at < end)
			memset(come + at, 1, end - at);
		while (come[expected])
			expected++;
		assert(delivered == expected);
	}
	bw_reorder_clear(&order, &witness.heap);
}

static void offer_segments(const u8 *data, size_t size)
{
	struct bw_stream stream;

	witness.fail_at = witness.allocations + size % 64;
	bw_stream_init(&stream, FIRST, size & 1);
	for (size_t at = 0, len; at + 4 < size; at += 4 + len) {
		u32 seq = FIRST + offset_of(data + at);
		struct bw_data span = { data + at + 4, data + size };
		enum bw_stream_need need;

		len = min(len_of(data + at), bw_data_len(span));
		span.end = span.at + len;
		need = bw_stream_need(&stream, seq, len);
		if (need == BW_NEED_READ ||
		    (need == BW_NEED_PEEK && bw_stream_restart(&stream, &witness.parser, seq, span)))
			bw_stream_read(&stream, &witness.parser, seq, span);
		bw_stream_pending(&stream, seq + len);
	}
	bw_stream_desync(&stream, &witness.heap);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	for (u32 at = bytes[1] ? STREAM_MAX : 0; at < STREAM_MAX; at++)
		bytes[at] = at % 251;
	witness_init(&witness, "example.ads.");
	compare_with_flags(data, size);
	offer_segments(data, size);
	assert(!witness.held && witness.most_held <= WITNESS_HELD_MAX);
	return 0;
}
