// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/bloom.h"

#define FIELD(name) (header + offsetof(struct bloomwall_filter, name))

static void read_shapes(struct bw_shapes *shapes, const u8 *header)
{
	shapes->names = get_unaligned_le64(FIELD(name_depths));
	shapes->exact = get_unaligned_le64(FIELD(exact_depths));
	for (unsigned int depth = 0; depth < ARRAY_SIZE(shapes->urls); depth++) {
		u64 tails = get_unaligned_le64(FIELD(url_depths) + depth * sizeof(u64));

		shapes->urls[depth] = tails;
		shapes->tails |= tails;
		if (tails)
			shapes->url_hosts |= BIT_ULL(depth);
	}
}

static bool within(u64 value, u64 most)
{
	return value && value <= most;
}

/**
 * bw_bloom_read() - parse and validate the header of a filter
 * @bloom: receives the header, in host order
 * @header: the FILTER section, which is not trusted
 * @len: its length in bytes
 *
 * Return: NULL, or a message that says what is wrong.
 */
const char *bw_bloom_read(struct bw_bloom *bloom, const u8 *header, size_t len)
{
	if (len >= sizeof(u32) && get_unaligned_le32(FIELD(layout)) != BLOOMWALL_FILTER_LAYOUT)
		return "the filter has a layout that this version of bloomwall does not know";
	if (len != sizeof(struct bloomwall_filter))
		return "the filter's header has the wrong length";

	memset(bloom, 0, sizeof(*bloom));
	bloom->geometry.blocks = get_unaligned_le64(FIELD(blocks));
	bloom->geometry.blocks_per_key = *FIELD(blocks_per_key);
	bloom->geometry.bits_per_block = *FIELD(bits_per_block);
	bloom->flags = get_unaligned_le16(FIELD(flags));
	bloom->seed = get_unaligned_le64(FIELD(seed));
	bloom->capacity = get_unaligned_le64(FIELD(capacity));
	bloom->rate = get_unaligned_le64(FIELD(rate));
	bloom->names = get_unaligned_le64(FIELD(names));
	bloom->urls = get_unaligned_le64(FIELD(urls));
	bloom->ipv6_addresses = get_unaligned_le64(FIELD(ipv6_addresses));
	read_shapes(&bloom->shapes, header);

	if (!within(bloom->geometry.blocks, BLOOMWALL_FILTER_MAX_BLOCKS) ||
	    !within(bloom->geometry.blocks_per_key, BLOOMWALL_FILTER_MAX_PER_KEY) ||
	    !within(bloom->geometry.bits_per_block, BLOOMWALL_FILTER_MAX_PER_BLOCK))
		return "the filter's size or number of hashes is out of range";
	if (bloom->flags & ~(BLOOMWALL_FILTER_IPV6 | BLOOMWALL_FILTER_LOCAL_IPV6))
		return "the filter has a flag that this version of bloomwall does not know";
	return NULL;
}

/**
 * bw_hash_ip6() - hash an IPv6 address for a filter
 * @seed: the filter's seed
 * @address: the address, in host order
 *
 * The byte 6 is hashed before the address. No label starts with that byte, so the input always
 * differs from that of a name or URL.
 *
 * Return: the hash.
 */
u64 bw_hash_ip6(u64 seed, struct bw_ip6 address)
{
	u8 bytes[17] = { 6 };

	bw_ip6_store(address, bytes + 1);
	return bw_hash(bytes, sizeof(bytes), seed);
}
