/* SPDX-License-Identifier: GPL-2.0-only */
/* What a TCP client sends: which protocol it speaks now, and that parser's place. */
#ifndef BLOOMWALL_CORE_PROTO_STREAM_H
#define BLOOMWALL_CORE_PROTO_STREAM_H

#include "core/proto/dns.h"
#include "core/proto/http.h"
#include "core/proto/proxy.h"
#include "core/proto/reorder.h"
#include "core/proto/tls.h"

/* The first bytes of a segment, by which it is known to open a message. */
#define BW_STREAM_PEEK 16

enum bw_stream_state {
	BW_STREAM_BETWEEN,	/* messages */
	BW_STREAM_DNS,
	BW_STREAM_HTTP,
	BW_STREAM_TLS,
	BW_STREAM_PROXY,

	/* These have no place, and need a segment that opens a message. */
	BW_STREAM_LOST,
	BW_STREAM_OPAQUE,	/* an unknown protocol, which can only go on to TLS */
	BW_STREAM_ENCRYPTED,	/* nothing more is to be seen */
};

struct bw_stream {
	struct bw_reorder order;
	struct bw_cursor cursor;
	union {
		struct bw_dns dns;
		struct bw_http http;
		struct bw_tls tls;
		struct bw_proxy proxy;
	};
	u8 state;
	bool to_dns_port;
};

/* What to do with a segment. */
enum bw_stream_need {
	BW_NEED_NOTHING,	/* it was read before, or is a body */
	BW_NEED_READ,
	BW_NEED_PEEK,		/* restart there and read it if it opens a message */
};

static inline void bw_stream_init(struct bw_stream *stream, u32 seq, bool to_dns_port)
{
	*stream = (struct bw_stream){ .order.next = seq, .to_dns_port = to_dns_port };
}

static inline bool bw_stream_opens(struct bw_data peek, bool to_dns_port)
{
	return bw_tls_opens(peek) || bw_http_opens(peek) || (to_dns_port && bw_dns_opens(peek)) ||
	       bw_proxy_opens(peek);
}

enum bw_stream_need bw_stream_need(struct bw_stream *stream, u32 seq, u32 len);

/* For BW_NEED_PEEK. True if the segment is to be read. */
bool bw_stream_restart(struct bw_stream *stream, struct bw_parser *parser, u32 seq,
		       struct bw_data peek);

/* Takes a segment, or the next part of one. True if it completes a name that is blocked. */
bool bw_stream_read(struct bw_stream *stream, struct bw_parser *parser, u32 seq,
		    struct bw_data span);

/* Whether a segment that starts at seq would be misread without this place. */
bool bw_stream_pending(const struct bw_stream *stream, u32 seq);

/* Whether bw_http_server_says() needs the server's next message. */
static inline bool bw_stream_awaits_continue(const struct bw_stream *stream)
{
	return stream->state == BW_STREAM_HTTP && stream->http.expects_continue;
}

/* Gives up the place, and frees all that was kept. */
void bw_stream_desync(struct bw_stream *stream, struct bw_heap *heap);

static inline bool bw_stream_in_sync(const struct bw_stream *stream)
{
	return stream->state < BW_STREAM_LOST;
}

#endif
