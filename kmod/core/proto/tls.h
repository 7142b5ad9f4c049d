/* SPDX-License-Identifier: GPL-2.0-only */
/* The server name of a ClientHello, and the TLS records that carry one over TCP. */
#ifndef BLOOMWALL_CORE_PROTO_TLS_H
#define BLOOMWALL_CORE_PROTO_TLS_H

#include "core/proto/parser.h"

#define BW_TLS_HANDSHAKE 22

/* The parser's state in a sequence of ClientHellos. It starts zeroed. */
struct bw_hello {
	u32 size;	/* the size of this ClientHello, without its header */
	u32 left;	/* its bytes that remain after the next field */
	u32 skip;	/* bytes to skip before the next field */
	u32 number;	/* that field's value so far; for a name, its length */
	u8 have;	/* the bytes of that field that were read */
	u8 field;
	bool repeated;	/* an earlier ClientHello was read to its end */
};

/* Consumes all of span. Returns BW_READ_FOREIGN at a message that is not a ClientHello. */
enum bw_progress bw_hello_read(struct bw_hello *hello, struct bw_buffer *kept,
			       struct bw_parser *parser, struct bw_data *span,
			       enum bloomwall_seen_in seen_in);

/* Whether a ClientHello has begun whose server name is still to come. */
bool bw_hello_pending(const struct bw_hello *hello);

/* The parser's state in a stream of TLS records. It starts zeroed. */
struct bw_tls {
	struct bw_hello hello;
	u16 left;	/* unread bytes of this record */
	u8 have;	/* the bytes of its header that were read */
	u8 type;
};

/* Whether these bytes are the start of a record with a ClientHello. */
static inline bool bw_tls_opens(struct bw_data span)
{
	return bw_data_len(span) >= 7 && span.at[0] == BW_TLS_HANDSHAKE && span.at[1] == 3 &&
	       span.at[2] <= 4 && span.at[5] == 1 && !span.at[6];
}

/* Consumes all of span. Returns BW_READ_FOREIGN once no ClientHello can follow. */
enum bw_progress bw_tls_read(struct bw_tls *tls, struct bw_buffer *kept, struct bw_parser *parser,
			     struct bw_data *span);

#endif
