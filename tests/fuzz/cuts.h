/* SPDX-License-Identifier: GPL-2.0-only */
/* What the targets for TCP's protocols share: a stream asks the same however it is cut. */
#ifndef BLOOMWALL_FUZZ_CUTS_H
#define BLOOMWALL_FUZZ_CUTS_H

#include <assert.h>

#include "kunit/keys.h"
#include "kunit/witness.h"

/* A copy of its own, so that a read past a piece, or of an earlier one, is caught. */
static inline void send_copy(struct witness *witness, struct bw_stream *stream, u32 seq,
			     const u8 *bytes, u32 len)
{
	u8 *copy = memcpy(malloc(len), bytes, len);

	witness_segment(witness, stream, seq, copy, len);
	free(copy);
}

static inline void end_stream(struct witness *witness, struct bw_stream *stream, size_t size)
{
	bw_stream_desync(stream, &witness->heap);
	assert(!witness->held && witness->most_held <= WITNESS_HELD_MAX);
	/* The work that lookups cost is linear: a byte may become an escape, a digit an address. */
	assert(witness->key_bytes <= 8 * size + 2 * BW_HOST_ROOM);
}

/* Pieces come in pairs, which may be swapped. */
static inline void compare_cuts(const u8 *data, size_t size, bool to_dns_port)
{
	static struct witness whole, cut;
	struct bw_stream stream;
	const u32 first = -100;
	u64 random = size;

	if (!size)
		return;
	witness_init(&whole, NULL);
	bw_stream_init(&stream, first, to_dns_port);
	send_copy(&whole, &stream, first, data, size);
	end_stream(&whole, &stream, size);

	witness_init(&cut, NULL);
	bw_stream_init(&stream, first, to_dns_port);
	for (u32 at = 0, end; at < size; at = end) {
		u32 middle = min_t(u32, size, at + 1 + random_below(&random, 1 << at % 8));
		bool swapped = random_below(&random, 2);

		end = min_t(u32, size, middle + random_below(&random, 20));
		if (swapped && middle < end)
			send_copy(&cut, &stream, first + middle, data + middle, end - middle);
		send_copy(&cut, &stream, first + at, data + at, middle - at);
		if (!swapped && middle < end)
			send_copy(&cut, &stream, first + middle, data + middle, end - middle);
	}
	end_stream(&cut, &stream, size);
	assert(!strcmp(whole.asked, cut.asked));
}

#endif
