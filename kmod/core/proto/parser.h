/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the protocol parsers share. Each takes the next bytes and keeps its place, reads whole
 * messages where they lie, and keeps only the unfinished field or line of one that is cut. Their
 * time is linear in the bytes that they are given.
 */
#ifndef BLOOMWALL_CORE_PROTO_PARSER_H
#define BLOOMWALL_CORE_PROTO_PARSER_H

#include "core/util/canon.h"

/* How far into a ClientHello or request head its name is looked for. */
#define BW_MESSAGE_MAX 16384

#define BW_PARSER_ROOM (BW_HOST_ROOM + BW_MESSAGE_MAX + 8)

/* Why traffic passed without being inspected. */
enum bw_cause {
	BW_MALFORMED_PACKET,
	BW_MALFORMED_DNS,
	BW_MALFORMED_HTTP,
	BW_MALFORMED_TLS,
	BW_MALFORMED_QUIC,
	BW_FRAGMENT,
	BW_TOO_LONG,
	BW_OUT_OF_WINDOW,
	BW_WORK_LIMIT,
	BW_QUIC_VERSION,
	BW_QUIC_RATE,
	BW_FLOW_EVICTED,
	BW_NO_MEMORY,
	BW_UNSUPPORTED_PROTOCOL,
	BW_CAUSES
};

enum bw_progress {
	BW_READ_ON,
	BW_READ_END,		/* of a message; what follows it is left in the span */
	BW_READ_BLOCKED,
	BW_READ_FOREIGN,	/* it is some other protocol */
	BW_READ_FAILED,		/* the parser has the cause */
};

/* Memory that is had at once or not at all. It is not zeroed. */
struct bw_heap {
	void *(*alloc)(struct bw_heap *heap, size_t size);
	void (*free)(struct bw_heap *heap, void *memory, size_t size);
};

/* Who the parsers work for, during one packet. */
struct bw_parser {
	void (*expect)(struct bw_parser *parser);	/* a hint that request is judged soon */
	bool (*blocks)(struct bw_parser *parser);	/* judges request */
	bool (*wants_url)(struct bw_parser *parser);	/* whether request's path can matter */
	bool (*may_decrypt)(struct bw_parser *parser, u32 len);
	struct bw_heap *heap;
	u8 *room;					/* BW_PARSER_ROOM bytes */

	struct bw_request request;			/* the latest; its key is in room */
	enum bloomwall_seen_in seen_in;
	u16 dns_type;					/* only if it was seen in DNS */
	unsigned long causes;				/* a bit for each that was met */
};

struct bw_data {
	const u8 *at, *end;
};

struct bw_buffer {
	u8 *bytes;
	u32 len, size;
};

/* The part of a parser's place that its caller looks after. */
struct bw_cursor {
	struct bw_buffer kept;
	u64 skip;		/* bytes to pass over before the parser is called again */
};

static inline u32 bw_data_len(struct bw_data span)
{
	return span.end - span.at;
}

/* Passes over up to len bytes, and returns how many. */
static inline u32 bw_data_skip(struct bw_data *span, u64 len)
{
	len = min_t(u64, len, bw_data_len(*span));
	span->at += len;
	return len;
}

static inline enum bw_progress bw_parser_fail(struct bw_parser *parser, enum bw_cause cause)
{
	parser->causes |= BIT(cause);
	return BW_READ_FAILED;
}

/* Makes the first host_len bytes of room the request. */
static inline void bw_parser_set_host(struct bw_parser *parser, u32 host_len,
				      enum bloomwall_seen_in seen_in)
{
	parser->request = (struct bw_request){ parser->room, host_len, host_len };
	parser->seen_in = seen_in;
}

/* False, with the cause noted, if there is no memory. */
bool bw_buffer_append(struct bw_buffer *buffer, struct bw_parser *parser, const u8 *bytes, u32 len);

static inline void bw_buffer_free(struct bw_buffer *buffer, struct bw_heap *heap)
{
	if (buffer->bytes)
		heap->free(heap, buffer->bytes, buffer->size);
	*buffer = (struct bw_buffer){};
}

/*
 * Takes a field of len bytes, which is not 0. BW_READ_END once *field points to all of it, after
 * which the caller frees kept.
 */
enum bw_progress bw_gather(struct bw_buffer *kept, struct bw_parser *parser, struct bw_data *span,
			   u32 len, const u8 **field);

#endif
