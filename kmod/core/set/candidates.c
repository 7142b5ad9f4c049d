// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/candidates.h"

#define QUERY_SHAPES (U64_MAX << BLOOMWALL_MAX_URL_SEGMENTS)

struct tail {
	u64 hash;
	u64 shape;	/* 0 if no entry can end here */
	u32 end;
	u32 segments;
};

/* Extends the tail by one path segment, or by the query. */
static __always_inline void tail_next(struct tail *tail, const struct bw_request *request)
{
	const u32 most = BLOOMWALL_MAX_URL_SEGMENTS;
	u32 start = tail->end;

	if (request->key[start] == BLOOMWALL_KEY_QUERY) {
		tail->end = request->len;
		tail->shape = BIT_ULL(most - 1 + min(tail->segments ?: 1, most));
	} else {
		tail->end = bw_find_marker(request->key, start + 1, request->len);
		tail->segments++;
		tail->shape = tail->segments <= most && tail->end > start + 1 ?
			      BIT_ULL(tail->segments - 1) : 0;
	}
	tail->hash = bw_hash(request->key + start, tail->end - start, tail->hash);
}

void bw_tails_find(struct bw_tails *tails, const struct bw_request *request, u64 seed, u64 wanted)
{
	struct tail tail = { .hash = seed, .end = request->host_len };
	unsigned int count = 0;

	tails->shapes = 0;
	while (tail.end < request->len && (wanted & QUERY_SHAPES ||
	       (tail.segments < BLOOMWALL_MAX_URL_SEGMENTS && wanted >> tail.segments))) {
		tail_next(&tail, request);
		if (tail.shape & wanted) {
			tails->shapes |= tail.shape;
			tails->hashes[count] = tail.hash;
			tails->lens[count++] = tail.end - request->host_len;
		}
	}
}

static __always_inline u64 hash_key(u64 seed, struct bw_key key, struct bw_shapes *shapes)
{
	struct tail tail = { .hash = seed, .end = bw_key_host_len(key) };
	struct bw_request request = { key.bytes, tail.end, key.len };
	struct bw_host host = { .hash = seed };

	while (bw_host_next(&host, &request, U64_MAX))
		;
	if (host.len == key.len) {
		if (shapes)
			shapes->names |= BIT_ULL(host.depth);
		return host.hash;
	}
	if (key.bytes[host.len] == BLOOMWALL_KEY_EXACT) {
		if (shapes)
			shapes->exact |= BIT_ULL(host.depth);
		return bw_hash_marked(host.hash, BLOOMWALL_KEY_EXACT);
	}

	while (tail.end < key.len)
		tail_next(&tail, &request);
	if (shapes && host.depth < ARRAY_SIZE(shapes->urls)) {
		shapes->urls[host.depth] |= tail.shape;
		shapes->url_hosts |= BIT_ULL(host.depth);
		shapes->tails |= tail.shape;
	}
	return bw_hash_url(host.hash, tail.hash);
}

/**
 * bw_key_note() - do the work of bw_key_hash() and bw_shapes_add() in one pass
 * @seed: the seed of the table or filter
 * @key: the valid key of an entry
 * @shapes: the kinds and depths of entry that are in use
 *
 * Return: the hash.
 */
u64 bw_key_note(u64 seed, struct bw_key key, struct bw_shapes *shapes)
{
	return hash_key(seed, key, shapes);
}

/**
 * bw_key_hash() - hash the key of an entry
 * @seed: the seed of the table or filter
 * @key: the valid key of an entry
 *
 * Return: the hash.
 */
u64 bw_key_hash(u64 seed, struct bw_key key)
{
	return hash_key(seed, key, NULL);
}

/**
 * bw_shapes_add() - record the kind and depth of an entry
 * @shapes: the kinds and depths of entry that are in use
 * @key: the valid key of an entry
 */
void bw_shapes_add(struct bw_shapes *shapes, struct bw_key key)
{
	hash_key(0, key, shapes);
}

/**
 * bw_candidates_begin() - start to iterate over the entries that could cover a request
 * @walk: the iterator to initialise
 * @request: the name or URL to look up
 * @seed: the seed of the table or filter
 * @shapes: only candidates of these kinds and depths are produced
 */
void bw_candidates_begin(struct bw_candidates *walk, const struct bw_request *request, u64 seed,
			 const struct bw_shapes *shapes)
{
	walk->request = request;
	walk->shapes = shapes;
	walk->host = (struct bw_host){ .hash = seed };
	walk->exact_due = false;
	walk->tails_due = 0;
	bw_tails_find(&walk->tails, request, seed, shapes->tails);
}

/**
 * bw_candidates_next() - get the next candidate, from the least to the most specific
 * @walk: the iterator
 * @match: receives which part of the request the candidate is
 * @hash: receives the hash that bw_key_hash() gives the candidate
 *
 * Return: false if there are no more.
 */
bool bw_candidates_next(struct bw_candidates *walk, struct bw_key_match *match, u64 *hash)
{
	const struct bw_shapes *shapes = walk->shapes;
	struct bw_host *host = &walk->host;
	unsigned int tail;

	while (!walk->exact_due && !walk->tails_due) {
		if (!bw_host_next(host, walk->request, bw_shapes_depths(shapes)))
			return false;
		walk->exact_due = host->len == walk->request->host_len &&
				  shapes->exact & BIT_ULL(host->depth);
		walk->tails_due = bw_shapes_tails(shapes, host->depth) & walk->tails.shapes;
		if (shapes->names & BIT_ULL(host->depth)) {
			*match = (struct bw_key_match){ .host_len = host->len };
			*hash = host->hash;
			return true;
		}
	}
	if (walk->exact_due) {
		walk->exact_due = false;
		*match = (struct bw_key_match){ .host_len = host->len, .exact = true };
		*hash = bw_hash_marked(host->hash, BLOOMWALL_KEY_EXACT);
		return true;
	}
	tail = bw_tails_take(&walk->tails, &walk->tails_due);
	*match = (struct bw_key_match){ .host_len = host->len, .tail_len = walk->tails.lens[tail] };
	*hash = bw_hash_url(host->hash, walk->tails.hashes[tail]);
	return true;
}
