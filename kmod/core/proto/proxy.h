/* SPDX-License-Identifier: GPL-2.0-only */
/* What comes before a request that goes through a proxy: a PROXY v2 header, SOCKS4 or SOCKS5. */
#ifndef BLOOMWALL_CORE_PROTO_PROXY_H
#define BLOOMWALL_CORE_PROTO_PROXY_H

#include "core/proto/parser.h"

/* The first four bytes of a PROXY v2 header. Version 1 is a text line, which http.c skips. */
#define BW_PROXY_V2_START 0x0d0a0d0a

/* The parser's position in one header or handshake. It starts zeroed. */
struct bw_proxy {
	u16 port;	/* the SOCKS destination port, once the handshake has ended */
	u8 field;	/* the field that comes next */
	u8 len;		/* its length, or how many of its bytes have been read */
	bool has_name;	/* SOCKS4a: a host name follows the user ID */
};

/* Whether a header or handshake can start with this byte. */
static inline bool bw_proxy_may_start(u8 byte)
{
	return byte == '\r' || byte == 4 || byte == 5;
}

/* Whether the first bytes of a segment are those of a PROXY header, of either version. */
bool bw_proxy_opens(struct bw_data span);

void bw_proxy_skip_header(struct bw_data *datagram);

/*
 * Reads one field, and matches the host name of a SOCKS request. Returns BW_READ_END at the end
 * of the header or handshake, and also after blank lines that are not a PROXY header.
 */
enum bw_progress bw_proxy_read(struct bw_proxy *proxy, struct bw_cursor *cursor,
			       struct bw_parser *parser, struct bw_data *span);

#endif
