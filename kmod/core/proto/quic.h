/* SPDX-License-Identifier: GPL-2.0-only */
/* The ClientHello in the Initial packets of QUIC versions 1 and 2. */
#ifndef BLOOMWALL_CORE_PROTO_QUIC_H
#define BLOOMWALL_CORE_PROTO_QUIC_H

#include "core/proto/quic_keys.h"
#include "core/proto/reorder.h"
#include "core/proto/tls.h"

#define BW_QUIC_V1 1
#define BW_QUIC_V2 0x6b3343cf
#define BW_QUIC_PEEK 5
#define BW_QUIC_DATAGRAM_MAX 16000

struct bw_initial {
	struct bw_quic_id destination, source;
	bool version_2;
	u8 flags;		/* still under header protection */
	struct bw_data sealed;	/* encrypted: the packet number, frames and tag */
};

/* One client's handshake. It starts zeroed. */
struct bw_quic {
	struct bw_reorder order;
	struct bw_buffer kept;
	struct bw_hello hello;
	u32 next_number;
	struct bw_quic_id id;	/* the connection ID that the keys are derived from */
	bool keyed;
	bool finished;		/* there is nothing more to parse */
};

enum bw_opened {
	BW_UNOPENED,		/* the cause is recorded in bw_parser.causes */
	BW_OPENED_SAME,		/* it belongs to the handshake that is being tracked */
	BW_OPENED_NEW,		/* a new handshake, as after a Retry, is now tracked */
};

/**
 * bw_quic_version() - read the version from the first bytes of a datagram
 * @peek: those bytes
 *
 * Return: the version, or 0 if they are not a long header.
 */
static inline u32 bw_quic_version(struct bw_data peek)
{
	if (bw_data_len(peek) < BW_QUIC_PEEK)
		return 0;
	/* In other protocols the first bit is random, and a branch on it would be mispredicted. */
	return get_unaligned_be32(peek.at + 1) * (*peek.at >> 7);
}

/**
 * bw_quic_is_draft() - test for a version from the IETF drafts of QUIC
 * @version: the result of bw_quic_version()
 *
 * Return: true for such a version. Its packets are counted but not parsed.
 */
static inline bool bw_quic_is_draft(u32 version)
{
	return version >> 8 == 0xff0000;
}

/**
 * bw_quic_is_known() - test whether a version can be parsed
 * @version: the result of bw_quic_version()
 *
 * Return: true for versions 1 and 2.
 */
static inline bool bw_quic_is_known(u32 version)
{
	return version == BW_QUIC_V1 || version == BW_QUIC_V2;
}

bool bw_quic_next(struct bw_parser *parser, struct bw_data *datagram, struct bw_initial *initial);

enum bw_opened bw_quic_open(struct bw_quic *quic, struct bw_parser *parser,
			    const struct bw_initial *initial, struct bw_data *frames);

bool bw_quic_read(struct bw_quic *quic, struct bw_parser *parser, struct bw_data frames);

/**
 * bw_quic_name_is_read() - test whether the search for the server name is over
 * @quic: the state of the handshake
 *
 * Return: true if the ClientHello has been parsed past its server name, or as far as possible.
 */
static inline bool bw_quic_name_is_read(const struct bw_quic *quic)
{
	return quic->finished || (quic->order.next && !bw_hello_pending(&quic->hello));
}

void bw_quic_finish(struct bw_quic *quic, struct bw_heap *heap);

void bw_quic_rewind(struct bw_quic *quic, struct bw_heap *heap);

#endif
