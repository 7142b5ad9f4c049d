// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/approx.h"
#include "core/set/bloom.h"
#include "core/util/local.h"
#include "core/util/mem.h"

/*
 * The bits are allocated in pieces of one huge page, so only the available memory limits the size
 * of a filter.
 */
#define PIECE (2U << 20)

/* The number of candidates whose blocks are prefetched together. */
#define BATCH 4

struct bw_approx {
	struct bw_bloom bloom;
	u8 **pieces;
	bw_block_fetch *fetch;
	void *context;
	u64 size, received;
	u64 bits_set;
	size_t bytes;
	u8 header[sizeof(struct bloomwall_filter)];
};

static size_t table_size(const struct bw_approx *approx)
{
	return (approx->size + PIECE - 1) / PIECE * sizeof(*approx->pieces);
}

static size_t piece_size(const struct bw_approx *approx, u64 offset)
{
	return min_t(u64, PIECE, approx->size - offset / PIECE * PIECE);
}

/**
 * bw_approx_view() - open a filter whose bits stay where they are, for example in a mapped file
 * @header: the FILTER section, which is not trusted
 * @len: its length in bytes
 * @fetch: is called for each block that a lookup reads
 * @context: is passed to @fetch
 * @result: receives the filter
 * @why: receives an error message
 *
 * Use this in place of bw_approx_begin() and bw_approx_feed(). bw_approx_bits() and the number of
 * bits that are set are not available for such a filter.
 *
 * Return: 0, or -EINVAL or -ENOMEM with a message in @why.
 */
int bw_approx_view(const u8 *header, size_t len, bw_block_fetch *fetch, void *context,
		   struct bw_approx **result, const char **why)
{
	struct bw_approx *approx = bw_alloc(sizeof(*approx));

	if (!approx) {
		*why = "there is no memory for the filter";
		return -ENOMEM;
	}
	*why = bw_bloom_read(&approx->bloom, header, len);
	if (*why) {
		bw_approx_free(approx);
		return -EINVAL;
	}
	memcpy(approx->header, header, len);
	approx->size = approx->bloom.geometry.blocks * BLOOMWALL_FILTER_BLOCK;
	approx->fetch = fetch;
	approx->context = context;
	approx->bytes = bw_footprint(sizeof(*approx));
	*result = approx;
	return 0;
}

int bw_approx_begin(const u8 *header, size_t len, struct bw_approx **result, const char **why)
{
	struct bw_approx *approx;
	int error = bw_approx_view(header, len, NULL, NULL, &approx, why);

	if (error)
		return error;
	if (approx->size == (size_t)approx->size && bw_fits(approx->size))
		approx->pieces = bw_alloc(table_size(approx));
	if (!approx->pieces) {
		bw_approx_free(approx);
		*why = "the filter is larger than the memory that is available";
		return -ENOMEM;
	}
	approx->bytes += bw_footprint(table_size(approx));
	*result = approx;
	return 0;
}

int bw_approx_feed(struct bw_approx *approx, const u8 *bits, size_t len)
{
	if (len % BLOOMWALL_FILTER_BLOCK || len > approx->size - approx->received)
		return -EINVAL;

	while (len) {
		u8 **piece = &approx->pieces[approx->received / PIECE];
		size_t size = piece_size(approx, approx->received);
		size_t offset = approx->received % PIECE, run = min(len, size - offset);

		if (!*piece) {
			*piece = bw_alloc(size);
			if (!*piece)
				return -ENOMEM;
			approx->bytes += bw_footprint(size);
		}
		memcpy(*piece + offset, bits, run);
		for (size_t i = 0; i < run; i += sizeof(u64))
			approx->bits_set += hweight64(get_unaligned_le64(bits + i));
		approx->received += run;
		bits += run;
		len -= run;
		cond_resched();
	}
	return 0;
}

bool bw_approx_complete(const struct bw_approx *approx)
{
	return approx->received == approx->size;
}

/**
 * bw_approx_free() - free a filter
 * @approx: the filter, or NULL
 */
void bw_approx_free(struct bw_approx *approx)
{
	if (!approx)
		return;
	for (u64 offset = 0; offset < approx->received; offset += PIECE) {
		bw_free(approx->pieces[offset / PIECE], piece_size(approx, offset));
		cond_resched();
	}
	bw_free(approx->pieces, table_size(approx));
	bw_free(approx, sizeof(*approx));
}

size_t bw_approx_bytes(const struct bw_approx *approx)
{
	return approx->bytes;
}

static __always_inline const u8 *block_of(const struct bw_approx *approx, u64 hash)
{
	u64 offset = bw_bloom_block(&approx->bloom.geometry, hash) * BLOOMWALL_FILTER_BLOCK;

	if (unlikely(approx->fetch))
		return approx->fetch(approx->context, offset);
	return approx->pieces[offset / PIECE] + offset % PIECE;
}

/* Half of the bits are set, so testing them all is cheaper than a branch on each. */
static bool contains_hash(const struct bw_approx *approx, u64 hash)
{
	const struct bw_geometry *geometry = &approx->bloom.geometry;

	for (unsigned int i = 0; i < geometry->blocks_per_key; i++) {
		const u8 *block = block_of(approx, hash);
		u64 state = hash, all = 1;

		if (unlikely(!block))
			return false;
		for (unsigned int j = 0; j < geometry->bits_per_block; j++) {
			unsigned int bit = bw_bloom_next_bit(&state);

			all &= get_unaligned_le64(block + bit / 64 * 8) >> bit % 64;
		}
		if (!all)
			return false;
		hash = bw_bloom_next_hash(hash);
	}
	return true;
}

bool bw_approx_match(const struct bw_approx *approx, const struct bw_request *request,
		     struct bw_key_match *match)
{
	struct bw_key_match matches[BATCH];
	struct bw_candidates walk;
	unsigned int count;
	u64 hashes[BATCH];

	bw_candidates_begin(&walk, request, approx->bloom.seed, &approx->bloom.shapes);
	do {
		for (count = 0; count < BATCH; count++) {
			if (!bw_candidates_next(&walk, &matches[count], &hashes[count]))
				break;
			if (!approx->fetch)
				prefetch(block_of(approx, hashes[count]));
		}
		for (unsigned int i = 0; i < count; i++) {
			if (contains_hash(approx, hashes[i])) {
				*match = matches[i];
				return true;
			}
		}
	} while (count == BATCH);
	return false;
}

/*
 * A false positive must never block this machine's local network. So a local address matches only
 * if the filter was built with local addresses in it.
 */
bool bw_approx_has6(const struct bw_approx *approx, struct bw_ip6 address)
{
	unsigned int flags = approx->bloom.flags;

	return flags && contains_hash(approx, bw_hash_ip6(approx->bloom.seed, address)) &&
	       flags & (bw_is_local6(address) ? BLOOMWALL_FILTER_LOCAL_IPV6 : BLOOMWALL_FILTER_IPV6);
}

/**
 * bw_approx_holds_names() - test whether a filter contains names
 * @approx: the filter
 *
 * A name of depth 0 is the root URL of an address, so it counts as a URL.
 *
 * Return: true if it contains names or exact names.
 */
bool bw_approx_holds_names(const struct bw_approx *approx)
{
	return approx->bloom.shapes.names >> 1 || approx->bloom.shapes.exact;
}

/**
 * bw_approx_holds_urls() - test whether a filter contains URLs
 * @approx: the filter
 *
 * Return: true if it does.
 */
bool bw_approx_holds_urls(const struct bw_approx *approx)
{
	return approx->bloom.shapes.names & 1 || approx->bloom.shapes.tails;
}

/**
 * bw_approx_holds_ipv6() - test whether a filter contains IPv6 addresses
 * @approx: the filter
 *
 * Return: true if it does.
 */
bool bw_approx_holds_ipv6(const struct bw_approx *approx)
{
	return approx->bloom.flags;
}

void bw_approx_counts(const struct bw_approx *approx, struct bloomwall_counts *counts)
{
	counts->names += approx->bloom.names;
	counts->urls += approx->bloom.urls;
	counts->ipv6_prefixes += approx->bloom.ipv6_addresses;
}

/**
 * bw_approx_fill() - report a filter's size and how full it is
 * @approx: the filter
 * @fill: receives the statistics
 */
void bw_approx_fill(const struct bw_approx *approx, struct bloomwall_fill *fill)
{
	const struct bw_bloom *bloom = &approx->bloom;

	*fill = (struct bloomwall_fill){
		.bits = approx->size * 8,
		.bits_set = approx->bits_set,
		.keys = bloom->names + bloom->urls + bloom->ipv6_addresses,
		.hashes = bloom->geometry.blocks_per_key * bloom->geometry.bits_per_block,
		.blocks_per_key = bloom->geometry.blocks_per_key,
	};
}

/**
 * bw_approx_header() - get a filter's FILTER section, for a dump
 * @approx: the filter
 * @header: receives a pointer to it
 *
 * Return: its length in bytes.
 */
size_t bw_approx_header(const struct bw_approx *approx, const u8 **header)
{
	*header = approx->header;
	return sizeof(approx->header);
}

/**
 * bw_approx_bits() - get a part of a filter's FILTER_BITS section, for a dump
 * @approx: the filter
 * @offset: where the part starts, in bytes
 * @bits: receives a pointer to it
 *
 * Return: the number of contiguous bytes at @bits, or 0 at the end.
 */
size_t bw_approx_bits(const struct bw_approx *approx, u64 offset, const u8 **bits)
{
	if (offset >= approx->received)
		return 0;
	*bits = approx->pieces[offset / PIECE] + offset % PIECE;
	return piece_size(approx, offset) - offset % PIECE;
}
