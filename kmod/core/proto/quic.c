// SPDX-License-Identifier: GPL-2.0-only
#include "core/proto/quic.h"

#define NUMBER_MAX 4
#define TAG_LEN 16
#define RESERVED_FLAGS 0x0c

/* These are the numbers of version 1. Version 2 adds one to each, modulo 4. */
enum packet_type {
	INITIAL,
	ZERO_RTT,
	HANDSHAKE,
	RETRY,
};

/* These are all the frame types that an Initial packet may carry. */
enum frame_type {
	PADDING,
	PING,
	ACK,
	ACK_ECN,
	CRYPTO = 6,
	CONNECTION_CLOSE = 0x1c,
};

static bool take_number(struct bw_data *span, u64 *number)
{
	u32 len;

	if (span->at == span->end)
		return false;
	len = 1 << (*span->at >> 6);
	if (len > bw_data_len(*span))
		return false;
	for (*number = *span->at++ & 0x3f; --len;)
		*number = *number << 8 | *span->at++;
	return true;
}

static bool skip_numbers(struct bw_data *span, u64 count)
{
	u64 ignored;

	while (count--)
		if (!take_number(span, &ignored))
			return false;
	return true;
}

/* Reads a variable-length integer, and then that many bytes. */
static bool take_bytes(struct bw_data *span, struct bw_data *bytes)
{
	u64 len;

	if (!take_number(span, &len) || len > bw_data_len(*span))
		return false;
	*bytes = (struct bw_data){ span->at, span->at + len };
	span->at += len;
	return true;
}

static bool take_id(struct bw_data *span, struct bw_quic_id *id)
{
	if (span->at == span->end)
		return false;
	*id = (struct bw_quic_id){ .len = *span->at++ };
	if (id->len > BW_QUIC_ID_MAX || id->len > bw_data_len(*span))
		return false;
	memcpy(id->bytes, span->at, id->len);
	span->at += id->len;
	return true;
}

static bool take_packet(struct bw_data *datagram, enum packet_type type, struct bw_initial *packet)
{
	struct bw_data token;

	datagram->at += BW_QUIC_PEEK;
	return take_id(datagram, &packet->destination) && take_id(datagram, &packet->source) &&
	       (type != INITIAL || take_bytes(datagram, &token)) &&
	       take_bytes(datagram, &packet->sealed) &&
	       bw_data_len(packet->sealed) >= NUMBER_MAX + BW_QUIC_BLOCK;
}

/**
 * bw_quic_next() - find the next Initial packet in a datagram
 * @parser: the parser context of the packet
 * @datagram: at most BW_QUIC_DATAGRAM_MAX bytes; its start is advanced past that packet
 * @initial: receives the packet
 *
 * Return: false if there are no more Initial packets.
 */
bool bw_quic_next(struct bw_parser *parser, struct bw_data *datagram, struct bw_initial *initial)
{
	while (bw_quic_is_known(bw_quic_version(*datagram))) {
		enum packet_type type;

		initial->version_2 = bw_quic_version(*datagram) == BW_QUIC_V2;
		initial->flags = *datagram->at;
		type = ((initial->flags >> 4) - initial->version_2) & 3;
		if (type == RETRY)
			break;
		if (!take_packet(datagram, type, initial)) {
			bw_parser_fail(parser, BW_MALFORMED_QUIC);
			break;
		}
		if (type == INITIAL)
			return true;
	}
	return false;
}

/* Returns false if the frame is malformed. *data is empty unless it is a CRYPTO frame. */
static bool take_frame(struct bw_data *frames, u64 *offset, struct bw_data *data)
{
	u8 type = *frames->at++;
	struct bw_data reason;
	u64 ranges;

	*data = (struct bw_data){};
	switch (type) {
	case PADDING:
		while (frames->at < frames->end && *frames->at == PADDING)
			frames->at++;
		return true;
	case PING:
		return true;
	case ACK:
	case ACK_ECN:
		return skip_numbers(frames, 2) && take_number(frames, &ranges) &&
		       skip_numbers(frames, 1 + 2 * ranges + (type == ACK_ECN ? 3 : 0));
	case CRYPTO:
		return take_number(frames, offset) && *offset < BIT(30) && take_bytes(frames, data);
	case CONNECTION_CLOSE:
		return skip_numbers(frames, 2) && take_bytes(frames, &reason);
	default:
		return false;
	}
}

/* The authentication tag is not checked, so this test is what detects wrong keys. */
static bool frames_are_valid(struct bw_data frames)
{
	bool valid = frames.at < frames.end;
	struct bw_data data;
	u64 offset;

	while (valid && frames.at < frames.end)
		valid = take_frame(&frames, &offset, &data);
	return valid;
}

/* Returns the packet number that ends in these len bytes and is nearest to the expected one. */
static u32 expand_packet_number(u32 low, u32 len, u32 expected)
{
	u32 unsent = 32 - 8 * len;
	s32 distance = (s32)((low - expected) << unsent) >> unsent;

	return (s64)expected + distance < 0 ? low : expected + distance;
}

/* On entry, *number is the expected packet number. It receives the actual one. */
static bool decrypt(struct bw_parser *parser, const struct bw_initial *initial,
		    const struct bw_quic_id *id, u32 *number, struct bw_data *frames)
{
	u8 *plain = parser->room + BW_HOST_ROOM, mask[BW_QUIC_BLOCK], flags;
	const u8 *sealed = initial->sealed.at;
	struct bw_quic_keys keys;
	u32 number_len, low, len;

	bw_quic_derive(&keys, id, initial->version_2);
	bw_quic_mask(&keys, sealed + NUMBER_MAX, mask);
	flags = initial->flags ^ mask[0];
	if (flags & RESERVED_FLAGS)
		return false;
	number_len = (flags & 3) + 1;
	low = (get_unaligned_be32(sealed) ^ get_unaligned_be32(mask + 1)) >> (32 - 8 * number_len);
	*number = expand_packet_number(low, number_len, *number);
	len = bw_data_len(initial->sealed) - number_len - TAG_LEN;
	bw_quic_decrypt(&keys, *number, sealed + number_len, len, plain);
	*frames = (struct bw_data){ plain, plain + len };
	return frames_are_valid(*frames);
}

/**
 * bw_quic_finish() - stop parsing a handshake and free its buffers, but keep its keys
 * @quic: the state of the handshake
 * @heap: the allocator of the flow table
 */
void bw_quic_finish(struct bw_quic *quic, struct bw_heap *heap)
{
	bw_reorder_clear(&quic->order, heap);
	bw_buffer_free(&quic->kept, heap);
	quic->finished = true;
}

/**
 * bw_quic_rewind() - parse the handshake again from its start, with the next frames
 * @quic: the state of the handshake
 * @heap: the allocator of the flow table
 */
void bw_quic_rewind(struct bw_quic *quic, struct bw_heap *heap)
{
	bw_quic_finish(quic, heap);
	quic->order.next = 0;
	quic->hello = (struct bw_hello){};
	quic->finished = false;
}

/* Once the server has answered, the client sends to the server's ID but keeps its first keys. */
static bool open_with_known_keys(struct bw_quic *quic, struct bw_parser *parser,
				 const struct bw_initial *initial, struct bw_data *frames)
{
	u32 number = quic->next_number;

	if (!decrypt(parser, initial, &quic->id, &number, frames))
		return false;
	/*
	 * A client never reuses a packet number, so this is a duplicate. Parse it again, so that it
	 * gets the same verdict as the original.
	 */
	if (number < quic->next_number && quic->hello.repeated && !bw_hello_pending(&quic->hello))
		bw_quic_rewind(quic, parser->heap);
	quic->next_number = max(quic->next_number, number + 1);
	return true;
}

/**
 * bw_quic_open() - decrypt an Initial packet
 * @quic: the state of the handshake
 * @parser: the parser context of the packet
 * @initial: the packet
 * @frames: receives the plaintext, which is in the parser's room after the space for a host
 *
 * Return: whether the packet was decrypted, and whether it belongs to the same handshake.
 */
enum bw_opened bw_quic_open(struct bw_quic *quic, struct bw_parser *parser,
			    const struct bw_initial *initial, struct bw_data *frames)
{
	u32 len = bw_data_len(initial->sealed), number = 0;

	if (quic->keyed) {
		if (!parser->may_decrypt(parser, len))
			return BW_UNOPENED;
		if (open_with_known_keys(quic, parser, initial, frames))
			return BW_OPENED_SAME;
	}
	if (!parser->may_decrypt(parser, len))
		return BW_UNOPENED;
	if (!decrypt(parser, initial, &initial->destination, &number, frames)) {
		bw_parser_fail(parser, BW_MALFORMED_QUIC);
		return BW_UNOPENED;
	}
	bw_quic_rewind(quic, parser->heap);
	quic->id = initial->destination;
	quic->keyed = true;
	quic->next_number = number + 1;
	return BW_OPENED_NEW;
}

static enum bw_progress read_crypto(struct bw_quic *quic, struct bw_parser *parser, u32 offset,
				    struct bw_data data)
{
	enum bw_progress progress;

	if (!bw_reorder_put(&quic->order, parser, offset, &data))
		return BW_READ_ON;
	do {
		progress = bw_hello_read(&quic->hello, &quic->kept, parser, &data,
					 BLOOMWALL_SEEN_IN_QUIC);
	} while (progress == BW_READ_ON && bw_reorder_take(&quic->order, parser->heap, &data));
	return progress;
}

/**
 * bw_quic_read() - parse the frames of an Initial packet
 * @quic: the state of the handshake
 * @parser: the parser context of the packet
 * @frames: the plaintext from bw_quic_open()
 *
 * Return: true if the frames complete a server name that is blocked.
 */
bool bw_quic_read(struct bw_quic *quic, struct bw_parser *parser, struct bw_data frames)
{
	enum bw_progress progress = BW_READ_ON;
	struct bw_data data;
	u64 offset;

	if (quic->finished)
		return false;
	while (progress == BW_READ_ON && frames.at < frames.end &&
	       take_frame(&frames, &offset, &data))
		if (data.at != data.end)
			progress = read_crypto(quic, parser, offset, data);
	if (progress == BW_READ_FOREIGN)
		bw_parser_fail(parser, BW_MALFORMED_QUIC);
	if (progress != BW_READ_ON)
		bw_quic_finish(quic, parser->heap);
	return progress == BW_READ_BLOCKED;
}
