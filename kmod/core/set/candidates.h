/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entries that could cover a request, and their hashes. For http://a.b.example/x/y?q, these
 * are the hosts example, b.example and a.b.example, each alone and with each of the tails /x,
 * /x/y and /x/y?q, and also =a.b.example. Each label and each segment is hashed once, seeded with
 * the hash of those before it, and a URL's hash combines those of its host and its tail. So the
 * work is one pass over the request, plus a constant for each of at most 16 x 33 URLs.
 */
#ifndef BLOOMWALL_CORE_SET_CANDIDATES_H
#define BLOOMWALL_CORE_SET_CANDIDATES_H

#include "core/util/hash.h"
#include "core/util/key.h"

/*
 * The kinds and depths of entry ("shapes") that are in use, as in struct bloomwall_filter. All zero
 * means that there are none. Bits are set but never cleared, so a reader may iterate over
 * candidates while a writer adds a shape.
 */
struct bw_shapes {
	u64 names;
	u64 exact;
	u64 urls[BLOOMWALL_MAX_URL_LABELS + 1];
	u64 url_hosts;	/* one bit for each element of urls that is not zero */
	u64 tails;	/* the bitwise OR of all elements of urls */
};

/* A part of a request's host, from its start to the end of a label. */
struct bw_host {
	u64 hash;
	u32 len;
	u32 depth;	/* the number of labels, at most 63; 0 for an address */
};

/* The tails of a request that an entry could have, shortest first. */
struct bw_tails {
	u64 shapes;	/* one bit for each tail, in the order of the arrays */
	u64 hashes[BLOOMWALL_MAX_URL_SEGMENTS + 1];
	u32 lens[BLOOMWALL_MAX_URL_SEGMENTS + 1];
};

struct bw_candidates {
	const struct bw_request *request;
	const struct bw_shapes *shapes;
	struct bw_host host;
	bool exact_due;
	u64 tails_due;
	struct bw_tails tails;
};

u64 bw_key_hash(u64 seed, struct bw_key key);
void bw_shapes_add(struct bw_shapes *shapes, struct bw_key key);
u64 bw_key_note(u64 seed, struct bw_key key, struct bw_shapes *shapes);

void bw_candidates_begin(struct bw_candidates *walk, const struct bw_request *request, u64 seed,
			 const struct bw_shapes *shapes);
bool bw_candidates_next(struct bw_candidates *walk, struct bw_key_match *match, u64 *hash);

/* The single steps of that iteration follow, for callers that can skip some candidates. */

/**
 * bw_label_end() - find the end of a label in a request's host
 * @request: the request
 * @from: the offset at which the label starts
 *
 * Return: the offset after the label's dot. An address counts as a single label.
 */
static __always_inline u32 bw_label_end(const struct bw_request *request, u32 from)
{
	const u64 ones = 0x0101010101010101ULL;
	u32 len = request->host_len;

	if (unlikely(request->key[0] == '['))
		return len;
	for (; from < len; from += 8) {
		u32 left = len - from;
		u64 word, dots;

		if (likely(len >= 8)) {
			u32 back = left < 8 ? 8 - left : 0;

			word = get_unaligned_le64(request->key + from - back) >> (8 * back);
		} else {
			word = bw_load_short(request->key + from, left);
		}
		word ^= ones * '.';
		dots = (word - ones) & ~word & ones * 0x80;
		if (dots)
			return from + __ffs64(dots) / 8 + 1;
	}
	return len;
}

/**
 * bw_host_next() - extend a part of a host by one label
 * @host: the part so far; to start, set its hash to the seed and the rest to zero
 * @request: the name or URL to look up
 * @depths: one bit for each depth that is of interest
 *
 * Return: false if there are no more labels, or @depths has no bit for the new depth or a greater
 * one.
 */
static __always_inline bool bw_host_next(struct bw_host *host, const struct bw_request *request,
					 u64 depths)
{
	u32 end;

	if (host->len == request->host_len)
		return false;
	if (request->key[0] != '[' && host->depth < 63)
		host->depth++;
	if (!(depths >> host->depth))
		return false;
	end = bw_label_end(request, host->len);
	host->hash = bw_hash(request->key + host->len, end - host->len, host->hash);
	host->len = end;
	return true;
}

static inline u64 bw_shapes_depths(const struct bw_shapes *shapes)
{
	return shapes->names | shapes->exact | shapes->url_hosts;
}

static inline u64 bw_shapes_tails(const struct bw_shapes *shapes, u32 depth)
{
	return depth < ARRAY_SIZE(shapes->urls) ? shapes->urls[depth] : 0;
}

/* Finds the tails of a request that have one of the wanted shapes. */
void bw_tails_find(struct bw_tails *tails, const struct bw_request *request, u64 seed, u64 wanted);

/*
 * Clears the lowest bit of *some, which is a subset of tails->shapes. Returns the index of that
 * tail in the arrays.
 */
static inline unsigned int bw_tails_take(const struct bw_tails *tails, u64 *some)
{
	u64 below = (*some - 1) & ~*some;

	*some &= *some - 1;
	return hweight64(tails->shapes & below);
}

/* The hash of a host followed by one of the marker bytes. */
static __always_inline u64 bw_hash_marked(u64 host, u8 marker)
{
	return bw_hash(&marker, 1, host);
}

static __always_inline u64 bw_hash_url(u64 host, u64 tail)
{
	u8 bytes[8];

	put_unaligned_le64(tail, bytes);
	return bw_hash(bytes, sizeof(bytes), host);
}

#endif
