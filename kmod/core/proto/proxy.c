// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only the client's side is read. These are the messages, with their lengths in bytes:
 *
 *	PROXY v2	signature (12), command and family (2), length (2), addresses
 *	SOCKS4		4, command (1), port (2), address (4), user ID, NUL
 *	SOCKS4a		the same with the address 0.0.0.x, and then a host name, NUL
 *	SOCKS5		5, count (1), methods				RFC 1928
 *			1, length (1), user, length (1), password	RFC 1929, optional
 *			5, command (1), 0, address type (1), address, port (2)
 */
#include "core/proto/proxy.h"

#define V2_SIGNATURE		"\r\n\r\n\0\r\nQUIT\n"
#define V2_SIGNATURE_LEN	(sizeof(V2_SIGNATURE) - 1)
#define V2_HEADER_LEN		16
#define V2_BLANK_LINES		4	/* bytes at the start of the signature */

#define SOCKS_CONNECT		1
#define SOCKS_BIND		2
#define SOCKS_UDP_ASSOCIATE	3
#define SOCKS_PASSWORD_VERSION	1
#define SOCKS_TYPE_IPV4		1
#define SOCKS_TYPE_NAME		3
#define SOCKS_TYPE_IPV6		4
#define SOCKS_STRING_MAX	255

enum field {
	START,
	V2_SIGNATURE_BYTE,
	V2_LENGTH,
	SOCKS4_REQUEST,
	SOCKS4_USER,
	SOCKS4_NAME,
	SOCKS5_GREETING,
	SOCKS5_AFTER_GREETING,
	SOCKS5_USER,
	SOCKS5_PASSWORD,
	SOCKS5_REQUEST,
	SOCKS5_NAME,
	SOCKS5_PORT,
};

/* The fields of a fixed length. That of SOCKS5_REQUEST includes the address's first byte. */
static const u8 field_len[] = {
	[V2_LENGTH] = 4, [SOCKS4_REQUEST] = 8, [SOCKS5_GREETING] = 2, [SOCKS5_USER] = 2,
	[SOCKS5_PASSWORD] = 1, [SOCKS5_REQUEST] = 5, [SOCKS5_PORT] = 2,
};

static bool has_v2_signature(struct bw_data span)
{
	return bw_data_len(span) >= V2_HEADER_LEN && !memcmp(span.at, V2_SIGNATURE, V2_SIGNATURE_LEN);
}

bool bw_proxy_opens(struct bw_data span)
{
	return has_v2_signature(span) || (bw_data_len(span) >= 6 && !memcmp(span.at, "PROXY ", 6));
}

/**
 * bw_proxy_skip_header() - remove a PROXY v2 header from the start of a datagram, if it has one
 * @datagram: the payload, whose start is advanced
 */
void bw_proxy_skip_header(struct bw_data *datagram)
{
	if (unlikely(has_v2_signature(*datagram)))
		bw_data_skip(datagram,
			     V2_HEADER_LEN + get_unaligned_be16(datagram->at + V2_HEADER_LEN - 2));
}

static enum bw_progress expect(struct bw_proxy *proxy, enum field field)
{
	proxy->field = field;
	proxy->len = field_len[field];
	return BW_READ_ON;
}

static bool name_is_blocked(struct bw_parser *parser, const u8 *name, u32 len)
{
	if (!len)
		return false;
	bw_parser_set_host(parser, bw_canon_host(name, len, parser->room), BLOOMWALL_SEEN_IN_SOCKS);
	/* The host is in brackets if it is an address, and only URLs are listed under those. */
	return parser->request.len && parser->room[0] != '[' && parser->blocks(parser);
}

static enum bw_progress parse_socks5_request(struct bw_proxy *proxy, struct bw_cursor *cursor,
					     struct bw_parser *parser, const u8 *bytes)
{
	u8 command = bytes[1], type = bytes[3], name_len = bytes[4];
	bool valid = bytes[0] == 5 && !bytes[2];

	if (valid && command != SOCKS_UDP_ASSOCIATE) {
		if (type == SOCKS_TYPE_IPV4 || type == SOCKS_TYPE_IPV6) {
			cursor->skip = (type == SOCKS_TYPE_IPV4 ? 4 : 16) - 1;
			return expect(proxy, SOCKS5_PORT);
		}
		if (type == SOCKS_TYPE_NAME && name_len) {
			proxy->field = SOCKS5_NAME;
			proxy->len = name_len;
			return BW_READ_ON;
		}
	}
	/* Relayed datagrams are not read, and GSSAPI authentication wraps the request. */
	bw_parser_fail(parser, BW_UNSUPPORTED_PROTOCOL);
	return BW_READ_FOREIGN;
}

/* bytes holds all proxy->len bytes of the field. */
static enum bw_progress parse_field(struct bw_proxy *proxy, struct bw_cursor *cursor,
				    struct bw_parser *parser, const u8 *bytes)
{
	u32 address;

	switch (proxy->field) {
	case V2_LENGTH:
		cursor->skip = get_unaligned_be16(bytes + 2);
		return BW_READ_END;
	case SOCKS4_REQUEST:
		if (bytes[1] != SOCKS_CONNECT && bytes[1] != SOCKS_BIND)
			return BW_READ_FOREIGN;
		proxy->port = get_unaligned_be16(bytes + 2);
		address = get_unaligned_be32(bytes + 4);
		proxy->has_name = address && address < 256;
		return expect(proxy, SOCKS4_USER);
	case SOCKS5_GREETING:
		cursor->skip = bytes[1];
		return cursor->skip ? expect(proxy, SOCKS5_AFTER_GREETING) : BW_READ_FOREIGN;
	case SOCKS5_USER:
		cursor->skip = bytes[1];
		return expect(proxy, SOCKS5_PASSWORD);
	case SOCKS5_PASSWORD:
		cursor->skip = bytes[0];
		return expect(proxy, SOCKS5_REQUEST);
	case SOCKS5_REQUEST:
		return parse_socks5_request(proxy, cursor, parser, bytes);
	case SOCKS5_NAME:
		return name_is_blocked(parser, bytes, proxy->len) ? BW_READ_BLOCKED :
								    expect(proxy, SOCKS5_PORT);
	default:
		proxy->port = get_unaligned_be16(bytes);
		return BW_READ_END;
	}
}

/* Reads the user ID or the host name of SOCKS4. Each ends with a NUL. */
static enum bw_progress read_string(struct bw_proxy *proxy, struct bw_buffer *kept,
				    struct bw_parser *parser, struct bw_data *span)
{
	const u8 *start = span->at;
	u32 room = SOCKS_STRING_MAX - proxy->len;
	const u8 *nul = memchr(start, 0, min(bw_data_len(*span), room + 1));
	u32 len = (nul ?: span->end) - start;
	bool blocked;

	if (len > room)
		return BW_READ_FOREIGN;
	proxy->len += len;
	span->at += len + !!nul;
	if (proxy->field == SOCKS4_NAME && (!nul || kept->len) &&
	    !bw_buffer_append(kept, parser, start, len))
		return BW_READ_FAILED;
	if (!nul)
		return BW_READ_ON;
	if (proxy->field == SOCKS4_USER)
		return proxy->has_name ? expect(proxy, SOCKS4_NAME) : BW_READ_END;
	blocked = name_is_blocked(parser, kept->len ? kept->bytes : start, proxy->len);
	bw_buffer_free(kept, parser->heap);
	return blocked ? BW_READ_BLOCKED : BW_READ_END;
}

enum bw_progress bw_proxy_read(struct bw_proxy *proxy, struct bw_cursor *cursor,
			       struct bw_parser *parser, struct bw_data *span)
{
	enum bw_progress progress;
	u8 first = *span->at;
	const u8 *bytes;

	switch (proxy->field) {
	case START:
		if (first == 4 || first == 5)
			return expect(proxy, first == 4 ? SOCKS4_REQUEST : SOCKS5_GREETING);
		span->at++;
		proxy->field = V2_SIGNATURE_BYTE;
		proxy->len = 1;
		return BW_READ_ON;
	case V2_SIGNATURE_BYTE:
		if (first != V2_SIGNATURE[proxy->len])
			return proxy->len <= V2_BLANK_LINES ? BW_READ_END : BW_READ_FOREIGN;
		span->at++;
		return ++proxy->len == V2_SIGNATURE_LEN ? expect(proxy, V2_LENGTH) : BW_READ_ON;
	case SOCKS4_USER:
	case SOCKS4_NAME:
		return read_string(proxy, &cursor->kept, parser, span);
	case SOCKS5_AFTER_GREETING:
		if (first == SOCKS_PASSWORD_VERSION)
			return expect(proxy, SOCKS5_USER);
		return first == 5 ? expect(proxy, SOCKS5_REQUEST) : BW_READ_FOREIGN;
	}

	progress = bw_gather(&cursor->kept, parser, span, proxy->len, &bytes);
	if (progress != BW_READ_END)
		return progress;
	progress = parse_field(proxy, cursor, parser, bytes);
	bw_buffer_free(&cursor->kept, parser->heap);
	return progress;
}
