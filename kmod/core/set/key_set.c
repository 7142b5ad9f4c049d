// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keys with a path are in a separate table, so that a search for the names below a host does not
 * have to skip its URLs. A lookup tries longer and longer prefixes of the request, and stops when
 * no key starts with the prefix.
 */
#include "core/set/candidates.h"
#include "core/set/key_set.h"
#include "core/util/key.h"
#include "core/util/mem.h"

#define NOTHING ((struct bw_key){})

struct bw_key_set {
	struct bw_key_table names, urls;
	u64 weight;
	u32 shortest_name;	/* in labels; it avoids a useless search for "com." */
};

struct bw_keys_builder {
	struct bw_table_writer names, urls;
	struct bw_table_writer *latest;
	u64 weight;
	u32 shortest_name;
};

struct bw_keys_builder *bw_keys_begin(void)
{
	struct bw_keys_builder *builder = bw_alloc(sizeof(*builder));

	if (builder) {
		builder->latest = &builder->names;
		builder->shortest_name = U32_MAX;
	}
	return builder;
}

static struct bw_key last_key(const struct bw_table_writer *writer)
{
	return (struct bw_key){ writer->last, writer->last_len };
}

static u32 count_labels(struct bw_key key, u32 host_len, u32 most)
{
	const struct bw_request host = { key.bytes, host_len, host_len };
	u32 labels = 0;

	for (u32 len = 0; len < host_len && labels < most; labels++)
		len = bw_label_end(&host, len);
	return labels;
}

int bw_keys_add(struct bw_keys_builder *builder, struct bw_key key)
{
	u32 host_len = bw_key_host_len(key);

	if (bw_key_compare(key, last_key(builder->latest)) <= 0)
		return -EINVAL;

	builder->weight++;
	if (host_len < key.len && key.bytes[host_len] != BLOOMWALL_KEY_EXACT) {
		builder->latest = &builder->urls;
		builder->weight += builder->urls.last_len <= host_len ||
				   memcmp(builder->urls.last, key.bytes, host_len + 1);
	} else {
		builder->latest = &builder->names;
		builder->shortest_name = count_labels(key, host_len, builder->shortest_name);
	}
	return bw_table_append(builder->latest, key);
}

struct bw_key_set *bw_keys_finish(struct bw_keys_builder *builder)
{
	struct bw_key_set *set = bw_alloc(sizeof(*set));

	if (set && !bw_table_finish(&builder->names, &set->names) &&
	    !bw_table_finish(&builder->urls, &set->urls)) {
		set->weight = builder->weight;
		set->shortest_name = builder->shortest_name;
	} else {
		bw_keys_free(set);
		set = NULL;
	}
	bw_keys_abort(builder);
	return set;
}

void bw_keys_abort(struct bw_keys_builder *builder)
{
	if (!builder)
		return;
	bw_table_writer_destroy(&builder->names);
	bw_table_writer_destroy(&builder->urls);
	bw_free(builder, sizeof(*builder));
}

void bw_keys_free(struct bw_key_set *set)
{
	if (!set)
		return;
	bw_table_destroy(&set->names);
	bw_table_destroy(&set->urls);
	bw_free(set, sizeof(*set));
}

size_t bw_keys_bytes(const struct bw_key_set *set)
{
	return bw_footprint(sizeof(*set)) + set->names.bytes + set->urls.bytes;
}

u64 bw_keys_weight(const struct bw_key_set *set)
{
	return set->weight;
}

static struct bw_nearest seek_marked(const struct bw_key_table *table, struct bw_key host,
				     u8 marker)
{
	return bw_table_seek(table, host, (struct bw_key){ &marker, 1 });
}

static bool match_name(const struct bw_key_set *set, const struct bw_request *request,
		       struct bw_key_match *match)
{
	struct bw_key host = { request->key, 0 };

	for (u32 labels = 1; host.len < request->host_len; labels++) {
		struct bw_nearest nearest;

		host.len = bw_label_end(request, host.len);
		if (labels < set->shortest_name)
			continue;
		nearest = bw_table_seek(&set->names, host, NOTHING);
		if (nearest.common < host.len)
			return false;
		if (nearest.equal) {
			*match = (struct bw_key_match){ .host_len = host.len };
			return true;
		}
	}
	*match = (struct bw_key_match){ .host_len = host.len, .exact = true };
	return seek_marked(&set->names, host, BLOOMWALL_KEY_EXACT).equal;
}

/* Returns the length of the shortest tail that is listed on that host, or 0. */
static u32 match_tail(const struct bw_key_table *urls, struct bw_key host, struct bw_key whole)
{
	struct bw_key tail = { whole.bytes, 0 };

	for (u32 segments = 0; tail.len < whole.len; segments++) {
		struct bw_nearest nearest;

		if (segments == BLOOMWALL_MAX_URL_SEGMENTS ||
		    whole.bytes[tail.len] == BLOOMWALL_KEY_QUERY)
			tail.len = whole.len;
		else
			tail.len = bw_find_marker(whole.bytes, tail.len + 1, whole.len);
		nearest = bw_table_seek(urls, host, tail);
		if (nearest.equal)
			return tail.len;
		if (nearest.common < host.len + tail.len)
			break;
	}
	return 0;
}

static bool match_url(const struct bw_key_table *urls, const struct bw_request *request,
		      struct bw_key_match *match)
{
	struct bw_key tail = { request->key + request->host_len, request->len - request->host_len };
	struct bw_key host = { request->key, 0 };

	for (u32 labels = 0; labels < BLOOMWALL_MAX_URL_LABELS && host.len < request->host_len;
	     labels++) {
		u32 common;

		host.len = bw_label_end(request, host.len);
		common = seek_marked(urls, host, BLOOMWALL_KEY_PATH).common;
		if (common < host.len)
			break;
		if (common == host.len)
			continue;
		*match = (struct bw_key_match){ host.len, match_tail(urls, host, tail), false };
		if (match->tail_len)
			return true;
	}
	return false;
}

/**
 * bw_keys_match() - look up a request in a set
 * @set: the set
 * @request: the name or URL to look up
 * @match: receives the least specific name that covers the request, or else the exact name, or else
 *   the least specific URL
 *
 * Return: true if some key covers the request.
 */
bool bw_keys_match(const struct bw_key_set *set, const struct bw_request *request,
		   struct bw_key_match *match)
{
	return (set->names.count && match_name(set, request, match)) ||
	       (request->len > request->host_len && match_url(&set->urls, request, match));
}

/**
 * bw_keys_any_below() - test whether a set has a name below a host
 * @set: the set
 * @host: the key of the host
 *
 * Return: true if it has a name or an exact name that is strictly below @host.
 */
bool bw_keys_any_below(const struct bw_key_set *set, struct bw_key host)
{
	if (!host.len)
		return set->names.count;
	/* Every byte of a label is above the markers. */
	return seek_marked(&set->names, host, BLOOMWALL_KEY_QUERY).common >= host.len;
}

/**
 * bw_keys_rewind() - start to iterate over the keys of a set
 * @cursor: the iterator to initialise
 * @set: the set
 */
void bw_keys_rewind(struct bw_keys_cursor *cursor, const struct bw_key_set *set)
{
	bw_table_first(&cursor->names, &set->names);
	bw_table_first(&cursor->urls, &set->urls);
	cursor->taken = NULL;
}

static struct bw_key key_at(const struct bw_table_cursor *cursor)
{
	return (struct bw_key){ cursor->key, cursor->len };
}

/**
 * bw_keys_next() - get the next key, in ascending order
 * @cursor: the iterator
 * @key: receives the key, which is valid until the next call
 *
 * Return: false if there are no more.
 */
bool bw_keys_next(struct bw_keys_cursor *cursor, struct bw_key *key)
{
	struct bw_table_cursor *names = &cursor->names, *urls = &cursor->urls;

	if (cursor->taken)
		bw_table_next(cursor->taken);
	if (!urls->len || (names->len && bw_key_compare(key_at(names), key_at(urls)) < 0))
		cursor->taken = names;
	else
		cursor->taken = urls;
	*key = key_at(cursor->taken);
	return key->len;
}
