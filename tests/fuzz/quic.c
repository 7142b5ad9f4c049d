// SPDX-License-Identifier: GPL-2.0-only
/* QUIC datagrams as they arrive, and the same bytes as frames that have been decrypted. */
#include <assert.h>

#include "kunit/witness.h"

static struct witness witness;

static void read_datagram(struct bw_quic *quic, struct bw_data datagram)
{
	struct bw_initial initial;
	struct bw_data frames;

	while (bw_quic_next(&witness.parser, &datagram, &initial))
		if (bw_quic_open(quic, &witness.parser, &initial, &frames) != BW_UNOPENED)
			bw_quic_read(quic, &witness.parser, frames);
}

/* Sealed first, so that they also meet the check that tells right keys from wrong ones. */
static void read_sealed(struct bw_quic *quic, struct bw_data frames)
{
	const struct bw_quic_id id = { 8, "first id" };
	u32 len = 1 + bw_data_len(frames) + BW_QUIC_BLOCK;
	u8 *sealed = calloc(1, len), mask[BW_QUIC_BLOCK];
	struct bw_initial initial = { .destination = id, .sealed = { sealed, sealed + len } };
	struct bw_quic_keys keys;

	bw_quic_derive(&keys, &id, false);
	bw_quic_decrypt(&keys, 0, frames.at, bw_data_len(frames), sealed + 1);
	bw_quic_mask(&keys, sealed + 4, mask);
	initial.flags = mask[0];
	sealed[0] = mask[1];
	if (bw_quic_open(quic, &witness.parser, &initial, &frames) != BW_UNOPENED)
		bw_quic_read(quic, &witness.parser, frames);
	free(sealed);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bw_data input = { data, data + min_t(size_t, size, BW_QUIC_DATAGRAM_MAX - 32) };
	struct bw_quic quic = {};

	witness_init(&witness, "example.ads.");
	read_datagram(&quic, input);
	if (size >= 3)
		read_sealed(&quic, input);
	bw_quic_rewind(&quic, &witness.heap);
	bw_quic_read(&quic, &witness.parser, input);
	bw_quic_finish(&quic, &witness.heap);
	assert(!witness.held && witness.most_held <= WITNESS_HELD_MAX);
	return 0;
}
