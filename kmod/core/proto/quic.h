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
	u8 flags;		/* still masked */
	struct bw_data sealed;	/* the packet number, the frames and the tag */
};

/* One client's handshake. It starts zeroed. */
struct bw_quic {
	struct bw_reorder order;
	struct bw_buffer kept;
	struct bw_hello hello;
	u32 next_number;
	struct bw_quic_id id;	/* that its keys come from */
	bool keyed;
	bool finished;		/* nothing more is to be seen */
};

enum bw_opened {
	BW_UNOPENED,		/* the parser has the cause */
	BW_OPENED_SAME,
	BW_OPENED_NEW,		/* another handshake, or one after a Retry: quic now follows that */
};

/* The version that a datagram's first bytes show, or 0 if they are no long header. */
static inline u32 bw_quic_version(struct bw_data peek)
{
	if (bw_data_len(peek) < BW_QUIC_PEEK)
		return 0;
	/* In other protocols the first bit is random, and a branch on it would be mispredicted. */
	return get_unaligned_be32(peek.at + 1) * (*peek.at >> 7);
}

static inline bool bw_quic_is_draft(u32 version)
{
	return version >> 8 == 0xff0000;
}

static inline bool bw_quic_is_known(u32 version)
{
	return version == BW_QUIC_V1 || version == BW_QUIC_V2;
}

/* Takes packets off a datagram of up to BW_QUIC_DATAGRAM_MAX bytes, through the next Initial. */
bool bw_quic_next(struct bw_parser *parser, struct bw_data *datagram, struct bw_initial *initial);

/* Decrypts into the parser's room, behind the space for a host. */
enum bw_opened bw_quic_open(struct bw_quic *quic, struct bw_parser *parser,
			    const struct bw_initial *initial, struct bw_data *frames);

/* True if these frames complete a name that is blocked. */
bool bw_quic_read(struct bw_quic *quic, struct bw_parser *parser, struct bw_data frames);

/* Whether the ClientHello has been read past its server name, or as far as it can be. */
static inline bool bw_quic_name_is_read(const struct bw_quic *quic)
{
	return quic->finished || (quic->order.next && !bw_hello_pending(&quic->hello));
}

/* Frees all that was kept, and leaves the keys. */
void bw_quic_finish(struct bw_quic *quic, struct bw_heap *heap);

/* Reads the handshake anew from the next frames on. */
void bw_quic_rewind(struct bw_quic *quic, struct bw_heap *heap);

#endif
