// SPDX-License-Identifier: GPL-2.0-only
#include "core/proto/tls.h"

#define CHANGE_CIPHER_SPEC	20
#define ALERT			21
#define RECORD_HEADER		5
#define MAJOR_VERSION		3
#define CLIENT_HELLO		1
#define RANDOM_LEN		32
#define SERVER_NAME		0

/* The numeric fields that lead to the server name. Everything between them is skipped. */
enum field {
	TYPE_AND_SIZE,
	VERSION,
	SESSION_LEN,
	CIPHERS_LEN,
	COMPRESSION_LEN,
	EXTENSIONS_LEN,
	EXTENSION,	/* its type and length */
	NAME_LEN,
	NAME,
	END,
};

static const u8 widths[] = {
	[TYPE_AND_SIZE] = 4, [VERSION] = 2, [SESSION_LEN] = 1, [CIPHERS_LEN] = 2,
	[COMPRESSION_LEN] = 1, [EXTENSIONS_LEN] = 2, [EXTENSION] = 4, [NAME_LEN] = 2,
};

static __always_inline enum bw_progress await_end(struct bw_hello *hello)
{
	hello->skip = hello->left;
	hello->field = END;
	return BW_READ_ON;
}

static __always_inline enum bw_progress await(struct bw_hello *hello, struct bw_parser *parser,
					      u32 skip, enum field field, u32 width)
{
	if (skip == hello->left && (field == EXTENSIONS_LEN || field == EXTENSION))
		return await_end(hello);
	if (skip + width > hello->left)
		return bw_parser_fail(parser, BW_MALFORMED_TLS);
	hello->left -= skip + width;
	hello->skip = skip;
	hello->field = field;
	if (hello->size - hello->left > BW_MESSAGE_MAX)
		return bw_parser_fail(parser, BW_TOO_LONG);
	return BW_READ_ON;
}

static __always_inline enum bw_progress take_number(struct bw_hello *hello,
						    struct bw_parser *parser, u32 number)
{
	const u32 list_len_and_name_type = 3;
	enum field next = hello->field + 1;

	switch (hello->field) {
	case TYPE_AND_SIZE:
		hello->size = number & 0xffffff;
		hello->left = hello->size;
		/* In TLS 1.2, what follows a hello may be an encrypted Finished. */
		if (number >> 24 != CLIENT_HELLO || (hello->repeated && hello->size > U16_MAX))
			return BW_READ_FOREIGN;
		number = 0;
		break;
	case VERSION:
		number = RANDOM_LEN;
		break;
	case EXTENSIONS_LEN:
		number = 0;
		break;
	case EXTENSION:
		next = number >> 16 == SERVER_NAME ? NAME_LEN : EXTENSION;
		number = next == NAME_LEN ? list_len_and_name_type : number & 0xffff;
		break;
	case NAME_LEN:
		hello->number = number;
		return number ? await(hello, parser, 0, NAME, number) : await_end(hello);
	}
	return await(hello, parser, number, next, widths[next]);
}

static enum bw_progress read_number(struct bw_hello *hello, struct bw_parser *parser,
				    struct bw_data *span)
{
	u32 width = widths[hello->field], number;

	if (likely(!hello->have && bw_data_len(*span) >= sizeof(number))) {
		number = get_unaligned_be32(span->at) >> (32 - 8 * width);
		span->at += width;
	} else {
		number = (hello->have ? hello->number << 8 : 0) | *span->at++;
		hello->number = number;
		if (++hello->have < width)
			return BW_READ_ON;
		hello->have = 0;
	}
	return take_number(hello, parser, number);
}

/*
 * The fast path. When unrolled, this loop is straight-line code for a ClientHello that is not
 * split. It stops before the first field that is incomplete, or that is not the next one in enum
 * field.
 */
static __always_inline enum bw_progress read_opening(struct bw_hello *state,
						     struct bw_parser *parser, struct bw_data *span)
{
	enum bw_progress progress = BW_READ_ON;
	struct bw_hello hello = *state;
	const u8 *at = span->at;

#pragma GCC unroll 8
	for (enum field field = TYPE_AND_SIZE; field <= NAME_LEN; field++) {
		u32 number;

		if (progress != BW_READ_ON || hello.field != field ||
		    (u32)(span->end - at) < hello.skip + sizeof(number))
			break;
		at += hello.skip;
		number = get_unaligned_be32(at) >> (32 - 8 * widths[field]);
		at += widths[field];
		hello.skip = 0;
		progress = take_number(&hello, parser, number);
	}
	*state = hello;
	span->at = at;
	return progress;
}

static enum bw_progress read_name(struct bw_hello *hello, struct bw_buffer *kept,
				  struct bw_parser *parser, struct bw_data *span,
				  enum bloomwall_seen_in seen_in)
{
	enum bw_progress progress;
	const u8 *name;

	progress = bw_gather(kept, parser, span, hello->number, &name);
	if (progress != BW_READ_END)
		return progress;
	bw_parser_set_host(parser, bw_canon_host(name, hello->number, parser->room), seen_in);
	bw_buffer_free(kept, parser->heap);
	/* The host is in brackets if it is an address, and only URLs are listed under those. */
	if (parser->request.len && parser->room[0] != '[' && parser->blocks(parser))
		return BW_READ_BLOCKED;
	return await_end(hello);
}

enum bw_progress bw_hello_read(struct bw_hello *hello, struct bw_buffer *kept,
			       struct bw_parser *parser, struct bw_data *span,
			       enum bloomwall_seen_in seen_in)
{
	enum bw_progress progress = BW_READ_ON;
	struct bw_data rest = *span;

	span->at = span->end;
	if (!hello->have)
		progress = read_opening(hello, parser, &rest);
	while (progress == BW_READ_ON) {
		hello->skip -= bw_data_skip(&rest, hello->skip);
		if (hello->field == END && !hello->skip)
			*hello = (struct bw_hello){ .repeated = true };
		if (rest.at == rest.end)
			break;
		if (hello->field == NAME)
			progress = read_name(hello, kept, parser, &rest, seen_in);
		else
			progress = read_number(hello, parser, &rest);
	}
	return progress;
}

bool bw_hello_pending(const struct bw_hello *hello)
{
	return hello->have || (hello->field != TYPE_AND_SIZE && hello->field != END);
}

/*
 * ChangeCipherSpec and Alert records are skipped, because a second ClientHello may follow them
 * after a HelloRetryRequest.
 */
static bool take_header_byte(struct bw_tls *tls, u8 byte)
{
	switch (tls->have++) {
	case 0:
		tls->type = byte;
		return byte == BW_TLS_HANDSHAKE || byte == CHANGE_CIPHER_SPEC || byte == ALERT;
	case 1:
		return byte == MAJOR_VERSION;
	default:
		tls->left = tls->left << 8 | byte;
		return true;
	}
}

enum bw_progress bw_tls_read(struct bw_tls *tls, struct bw_buffer *kept, struct bw_parser *parser,
			     struct bw_data *span)
{
	enum bw_progress progress = BW_READ_ON;
	struct bw_data body;

	while (progress == BW_READ_ON && span->at < span->end) {
		if (!tls->have && bw_tls_opens(*span)) {
			tls->type = BW_TLS_HANDSHAKE;
			tls->left = get_unaligned_be16(span->at + RECORD_HEADER - sizeof(u16));
			tls->have = bw_data_skip(span, RECORD_HEADER);
		} else if (tls->have < RECORD_HEADER) {
			if (take_header_byte(tls, *span->at++))
				continue;
			return bw_hello_pending(&tls->hello) ?
			       bw_parser_fail(parser, BW_MALFORMED_TLS) : BW_READ_FOREIGN;
		}
		body.at = span->at;
		tls->left -= bw_data_skip(span, tls->left);
		body.end = span->at;
		if (!tls->left)
			tls->have = 0;
		if (tls->type == BW_TLS_HANDSHAKE)
			progress = bw_hello_read(&tls->hello, kept, parser, &body,
						 BLOOMWALL_SEEN_IN_TLS);
	}
	return progress;
}
