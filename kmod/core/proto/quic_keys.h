/* SPDX-License-Identifier: GPL-2.0-only */
/* The keys of a client's Initial packets, which anyone can derive (RFC 9001, RFC 9369). */
#ifndef BLOOMWALL_CORE_PROTO_QUIC_KEYS_H
#define BLOOMWALL_CORE_PROTO_QUIC_KEYS_H

#include "core/util/shim.h"

#define BW_QUIC_ID_MAX 20
#define BW_QUIC_BLOCK 16

struct bw_quic_id {
	u8 len;
	u8 bytes[BW_QUIC_ID_MAX];
};

struct bw_quic_keys {
	u8 payload[BW_QUIC_BLOCK];
	u8 header[BW_QUIC_BLOCK];
	u8 iv[12];
};

/* id is the destination of the client's first Initial, or of its first after a Retry. */
void bw_quic_derive(struct bw_quic_keys *keys, const struct bw_quic_id *id, bool version_2);

/*
 * Calculates the header protection mask for the flags and packet number, from a sample of the
 * payload.
 */
void bw_quic_mask(const struct bw_quic_keys *keys, const u8 *sample, u8 *mask);

/*
 * AES-GCM without checking the tag, which proves nothing when the key is public. The same operation
 * also encrypts.
 */
void bw_quic_decrypt(const struct bw_quic_keys *keys, u32 number, const u8 *from, u32 len, u8 *to);

#endif
