/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The header of an approximate filter, and the bits that an entry sets, as uapi/bloomwall.h
 * specifies them. The tool builds filters and the module queries them, so both use this code.
 */
#ifndef BLOOMWALL_CORE_SET_BLOOM_H
#define BLOOMWALL_CORE_SET_BLOOM_H

#include "core/set/candidates.h"

#define BW_BLOCK_BITS (8 * BLOOMWALL_FILTER_BLOCK)

struct bw_geometry {
	u64 blocks;
	unsigned int blocks_per_key;
	unsigned int bits_per_block;
};

/* A struct bloomwall_filter in host order. */
struct bw_bloom {
	struct bw_geometry geometry;
	unsigned int flags;
	u64 seed;
	u64 capacity, rate;
	u64 names, urls, ipv6_addresses;
	struct bw_shapes shapes;
};

const char *bw_bloom_read(struct bw_bloom *bloom, const u8 *header, size_t len);

u64 bw_hash_ip6(u64 seed, struct bw_ip6 address);

/**
 * bw_bloom_block() - choose the block for a hash
 * @geometry: the filter's dimensions
 * @hash: the entry's hash, or a result of bw_bloom_next_hash()
 *
 * Return: the index of the block.
 */
static __always_inline u64 bw_bloom_block(const struct bw_geometry *geometry, u64 hash)
{
	return mul_u64_u64_shr(hash, geometry->blocks, 64);
}

/**
 * bw_bloom_next_bit() - choose the next bit in a block
 * @state: starts as the hash that chose the block, and is updated
 *
 * Return: the index of the bit, from 0 to 511.
 */
static __always_inline unsigned int bw_bloom_next_bit(u64 *state)
{
	*state *= BLOOMWALL_FILTER_NEXT_BIT;
	return *state >> 55;
}

/**
 * bw_bloom_next_hash() - derive the hash for an entry's next block
 * @hash: the hash that chose the previous block
 *
 * Return: the new hash.
 */
static __always_inline u64 bw_bloom_next_hash(u64 hash)
{
	return ror64(hash, 32) * BLOOMWALL_FILTER_NEXT_BLOCK;
}

#endif
