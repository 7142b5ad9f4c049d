// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/candidates.h"

#define QUERY_SHAPES (U64_MAX << BLOOMWALL_MAX_URL_SEGMENTS)

struct tail {
	u64 hash;
	u64 shape;	/* 0 if no entry can end here */
	u32 end;
	u32 segments;
};

/* Takes one more segment, or the query. */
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

u64 bw_key_note(u64 seed, struct bw_key key, struct bw_shapes *shapes)
{
	return hash_key(seed, key, shapes);
}

u64 bw_key_hash(u64 seed, struct bw_key key)
{
	return hash_key(seed, key, NULL);
}

void bw_shapes_add(struct bw_shapes *shapes, struct bw_key key)
{
	hash_key(0, key, shapes);
}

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
