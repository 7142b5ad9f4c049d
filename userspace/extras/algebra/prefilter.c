// SPDX-License-Identifier: GPL-2.0-only
#include "bloom/sizing.h"
#include "core/util/key.h"
#include "extras/algebra/prefilter.h"
#include "set/sorter.h"
#include "util/memory.h"
#include "util/util.h"

/**
 * bw_prefilter_release() - free a prefilter
 * @prefilter: the prefilter
 */
void bw_prefilter_release(struct bw_prefilter *prefilter)
{
	bw_spool_release(&prefilter->hashes);
	bw_bits_close(&prefilter->bits);
}

/**
 * bw_prefilter_add() - add a name or URL, before bw_prefilter_finish()
 * @prefilter: the prefilter
 * @key: the name or URL
 *
 * Return: 0, or -1 after reporting.
 */
int bw_prefilter_add(struct bw_prefilter *prefilter, struct bw_key key)
{
	u64 hash;

	if (!prefilter->hashes.size)
		get_random_bytes(&prefilter->seed, sizeof(prefilter->seed));
	hash = bw_key_note(prefilter->seed, key, &prefilter->shapes);
	return bw_spool_append(&prefilter->hashes, &hash, sizeof(hash));
}

/* A key makes at most one lookup for each shape. */
static unsigned int count_shapes(const struct bw_shapes *shapes)
{
	unsigned int count = hweight64(shapes->names) + hweight64(shapes->exact);

	for (size_t depth = 0; depth < ARRAY_SIZE(shapes->urls); depth++)
		count += hweight64(shapes->urls[depth]);
	return count;
}

static int open_bits(struct bw_prefilter *prefilter, u64 keys, double rate)
{
	struct bw_geometry geometry;
	int room = 1;

	if (bw_filter_plan(keys, rate, &geometry) && bw_filter_bytes(&geometry) > 1 << 20)
		room = bw_sorters_make_room(bw_filter_bytes(&geometry));
	if (!room)
		return bw_error("the filter of A takes %s, which does not fit in %s: raise --memory, or leave out --approximate",
				bw_size_text(bw_filter_bytes(&geometry)).text,
				bw_size_text(bw_memory_bound()).text);
	return room < 0 ? -1 : bw_bits_open(&prefilter->bits, keys, rate);
}

/**
 * bw_prefilter_finish() - build the filter from the keys that were added
 * @prefilter: the prefilter
 * @rate: the highest false-positive rate for one call of bw_prefilter_pass()
 *
 * Return: 0, or -1 after reporting.
 */
int bw_prefilter_finish(struct bw_prefilter *prefilter, double rate)
{
	u64 keys = prefilter->hashes.size / sizeof(u64), hashes[2048];

	if (keys && open_bits(prefilter, keys, rate / count_shapes(&prefilter->shapes)))
		return -1;
	for (u64 done = 0; done < keys; done += ARRAY_SIZE(hashes)) {
		size_t count = min_t(u64, keys - done, ARRAY_SIZE(hashes));

		if (bw_spool_read(&prefilter->hashes, done * sizeof(u64), hashes,
				  count * sizeof(u64)))
			return -1;
		bw_bits_add(&prefilter->bits, hashes, count);
	}
	bw_spool_release(&prefilter->hashes);
	return 0;
}

static bool has(const struct bw_bits *bits, u64 hash)
{
	for (unsigned int i = 0; i < bits->geometry.blocks_per_key; i++) {
		u64 block = bw_bloom_block(&bits->geometry, hash), state = hash;

		for (unsigned int j = 0; j < bits->geometry.bits_per_block; j++) {
			unsigned int bit = bw_bloom_next_bit(&state);

			if (!(bits->bytes[block * BLOOMWALL_FILTER_BLOCK + bit / 8] & BIT(bit % 8)))
				return false;
		}
		hash = bw_bloom_next_hash(hash);
	}
	return true;
}

/**
 * bw_prefilter_pass() - add a key to a set if the filter covers it
 * @prefilter: after bw_prefilter_finish()
 * @key: a name or URL
 * @result: receives @key, or only its exact name if the filter does not cover its subdomains
 *
 * Return: 0, or -1 after reporting.
 */
int bw_prefilter_pass(const struct bw_prefilter *prefilter, struct bw_key key,
		      struct bw_set *result)
{
	bool is_url = bw_key_is_url(key);
	u32 host_len = bw_key_host_len(key);
	struct bw_request request = { key.bytes, host_len, is_url ? key.len : host_len };
	struct bw_entry entry = { .kind = BW_KEY, .key = key };
	u8 exact[BLOOMWALL_MAX_NAME + 2];
	struct bw_candidates walk;
	struct bw_key_match match;
	u64 hash;

	bw_candidates_begin(&walk, &request, prefilter->seed, &prefilter->shapes);
	while (bw_candidates_next(&walk, &match, &hash)) {
		/* An exact name does not cover the subdomains that a URL does. */
		if ((match.exact && is_url) || !has(&prefilter->bits, hash))
			continue;
		if (match.exact)
			entry.key = bw_key_matched(&request, &match, exact);
		return bw_set_add(result, &entry);
	}
	return 0;
}
