/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An IPv4 set is a bitmap of all 2^32 addresses, divided into 65,536 chunks of one /16 each. An
 * empty chunk takes one bit. Each other one has a descriptor, which says where its 16-bit items
 * start and which of four forms they have, whichever is smallest.
 *
 * For 192.0.2.1, 192.0.2.9, 198.18.0.0/15 and 198.51.100.0/24:
 *
 *	chunk		descriptor	items
 *	192.0		ARRAY at 0	2.1, 2.9	the addresses
 *	198.18		FULL at 2	198.18, 198.19	first and last of the full chunks in a row
 *	198.19		FULL at 2
 *	198.51		RUNS at 4	100.0, 100.255	first and last address of each run
 *			end at 6
 *
 * The fourth form, BITS, is 4,096 items with one bit for each address. To look up 198.51.100.7,
 * take its group of 32 chunks. The group's rank (1) and the bits of used below that of 198.51 (2)
 * add up to descriptor 3, whose items end where those of the next one start.
 */
#ifndef BLOOMWALL_CORE_SET_IPV4_LAYOUT_H
#define BLOOMWALL_CORE_SET_IPV4_LAYOUT_H

#include "core/util/entry.h"

#define BW_CHUNK_SIZE 65536
#define BW_CHUNK_WORDS (BW_CHUNK_SIZE / 16)
#define BW_GROUPS (65536 / 32)
#define BW_FORM_BITS 2

enum bw_chunk_form {
	BW_CHUNK_ARRAY,
	BW_CHUNK_RUNS,
	BW_CHUNK_BITS,
	BW_CHUNK_FULL,
};

struct bw_chunk_group {
	u32 used;
	u32 rank;	/* chunks used in all earlier groups */
};

struct bw_ipv4_set {
	size_t size;
	u32 ranges;
	u32 item_count;
	const u16 *items;
	struct bw_chunk_group groups[BW_GROUPS];
	u32 descriptors[];	/* start << BW_FORM_BITS | form */
};

static inline enum bw_chunk_form bw_chunk_form(u32 descriptor)
{
	return descriptor % BIT(BW_FORM_BITS);
}

static inline u32 bw_chunk_start(u32 descriptor)
{
	return descriptor >> BW_FORM_BITS;
}

#endif
