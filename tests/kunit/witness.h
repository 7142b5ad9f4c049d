/* SPDX-License-Identifier: GPL-2.0-only */
/* A test double for struct bw_parser. It records each request, and counts allocated memory. */
#ifndef BLOOMWALL_TESTS_WITNESS_H
#define BLOOMWALL_TESTS_WITNESS_H

#include "core/proto/quic.h"
#include "core/proto/stream.h"

#ifdef __KERNEL__
#include <linux/slab.h>
#define witness_malloc(size) kmalloc(size, GFP_KERNEL)
#define witness_free kfree
#else
#define witness_malloc malloc
#define witness_free free
#endif

/* The most that one connection may hold: a window in blocks, and a buffer while it grows. */
#define WITNESS_HELD_MAX (67 * 1024 + 3 * BW_MESSAGE_MAX / 2)

#define TEXT(literal) ((struct bw_data){ (const u8 *)(literal), \
					 (const u8 *)(literal) + sizeof(literal) - 1 })

struct witness {
	struct bw_parser parser;
	struct bw_heap heap;
	const char *listed;	/* the start of the keys that are blocked, or NULL */
	u32 fail_at;		/* which allocation fails, from 1 */

	u32 allocations, decryptions;
	size_t held, most_held;
	size_t key_bytes;	/* in all requests */
	u32 len;
	char asked[2 * BW_MESSAGE_MAX];	/* "example.ads./path?query " for each request */

	u8 room[BW_PARSER_ROOM];
};

static inline bool witness_blocks(struct bw_parser *parser)
{
	struct witness *witness = container_of(parser, struct witness, parser);
	const struct bw_request *request = &parser->request;

	witness->key_bytes += request->len;
	for (u32 at = 0; at <= request->len && witness->len + 1 < sizeof(witness->asked); at++) {
		u8 c = at < request->len ? request->key[at] : 0;

		witness->asked[witness->len++] = c <= BLOOMWALL_KEY_QUERY ? " =/?"[c] : c;
	}
	witness->asked[witness->len] = 0;
	return witness->listed && request->len >= strlen(witness->listed) &&
	       !memcmp(request->key, witness->listed, strlen(witness->listed));
}

static inline void witness_expect(struct bw_parser *parser)
{
	(void)parser;
}

static inline bool witness_wants_url(struct bw_parser *parser)
{
	return parser->request.len;
}

static inline bool witness_may_decrypt(struct bw_parser *parser, u32 len)
{
	container_of(parser, struct witness, parser)->decryptions++;
	return len;
}

static inline void *witness_alloc(struct bw_heap *heap, size_t size)
{
	struct witness *witness = container_of(heap, struct witness, heap);

	if (++witness->allocations == witness->fail_at)
		return NULL;
	witness->held += size;
	witness->most_held = max(witness->most_held, witness->held);
	return witness_malloc(size);
}

static inline void witness_release(struct bw_heap *heap, void *memory, size_t size)
{
	container_of(heap, struct witness, heap)->held -= size;
	witness_free(memory);
}

static inline void witness_init(struct witness *witness, const char *listed)
{
	memset(witness, 0, offsetof(struct witness, asked) + 1);
	witness->listed = listed;
	witness->heap = (struct bw_heap){ witness_alloc, witness_release };
	witness->parser = (struct bw_parser){
		.expect = witness_expect,
		.blocks = witness_blocks,
		.wants_url = witness_wants_url,
		.may_decrypt = witness_may_decrypt,
		.heap = &witness->heap,
		.room = witness->room,
	};
}

/*
 * Passes a segment as the module does, but without the peek: a stream that is out of sync stays so.
 */
static inline bool witness_segment(struct witness *witness, struct bw_stream *stream, u32 seq,
				   const u8 *bytes, u32 len)
{
	return bw_stream_need(stream, seq, len) == BW_NEED_READ &&
	       bw_stream_read(stream, &witness->parser, seq, (struct bw_data){ bytes, bytes + len });
}

#endif
