/* SPDX-License-Identifier: GPL-2.0-only */
/* The URL of an HTTP/1 request, and where its body ends. */
#ifndef BLOOMWALL_CORE_PROTO_HTTP_H
#define BLOOMWALL_CORE_PROTO_HTTP_H

#include "core/proto/parser.h"

/* The parser's state in one request. It starts zeroed. */
struct bw_http {
	u64 content_length;
	u16 size;		/* of the head so far, or of the framing since the last chunk */
	u16 target_len;		/* the target is needed until the Host header */
	u8 line;		/* the kind of line that comes next */
	bool connect;
	bool chunked;
	bool unframed : 1;	/* Content-Length is invalid */
	bool expects_continue : 1;	/* the client may never send the body */
};

/* Whether the first bytes of a segment, which may be anything, look like a request's. */
bool bw_http_opens(struct bw_data span);

/* Consumes all of span, unless the request ends or cursor->skip is set. */
enum bw_progress bw_http_read(struct bw_http *http, struct bw_cursor *cursor,
			      struct bw_parser *parser, struct bw_data *span);

void bw_http_read_response(struct bw_http *http, struct bw_data start);

#endif
