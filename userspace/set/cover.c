// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/key.h"
#include "set/cover.h"

struct extent {
	u64 start, end;
};

void bw_cover_clear(struct bw_key_cover *cover)
{
	cover->name_len = 0;
	cover->depth = 0;
	bw_spool_truncate(&cover->tails, 0);
	bw_spool_truncate(&cover->offsets, 0);
}

void bw_cover_release(struct bw_key_cover *cover)
{
	bw_spool_release(&cover->tails);
	bw_spool_release(&cover->offsets);
}

static bool starts_with(struct bw_key key, const u8 *bytes, u32 len)
{
	return len <= key.len && !memcmp(key.bytes, bytes, len);
}

static bool tail_covers(struct bw_key outer, struct bw_key inner)
{
	if (!starts_with(inner, outer.bytes, outer.len))
		return false;
	return inner.len == outer.len || inner.bytes[outer.len] <= BLOOMWALL_KEY_QUERY;
}

/* Drops the levels of hosts that a key is not under, and returns its tail if it has a path. */
static struct bw_key move_to(struct bw_key_cover *cover, struct bw_key key)
{
	const u8 *path = memchr(key.bytes, BLOOMWALL_KEY_PATH, key.len);

	for (; cover->depth; cover->depth--) {
		const struct bw_cover_level *level = &cover->levels[cover->depth - 1];

		if (starts_with(key, cover->host, level->host_len))
			break;
		bw_spool_truncate(&cover->tails, level->offset);
		bw_spool_truncate(&cover->offsets, level->first * sizeof(struct extent));
	}
	return (struct bw_key){ path, path ? key.bytes + key.len - path : 0 };
}

static int read_tail(const struct bw_key_cover *cover, u64 number, u8 *to, struct bw_key *tail)
{
	struct extent extent;

	if (bw_spool_read(&cover->offsets, number * sizeof(extent), &extent, sizeof(extent)))
		return -1;
	*tail = (struct bw_key){ to, extent.end - extent.start };
	return bw_spool_read(&cover->tails, extent.start, to, tail->len);
}

/* The number of a level's first URL whose tail comes after a key's, or -1. */
static s64 search(const struct bw_key_cover *cover, const struct bw_cover_level *level,
		  struct bw_key key, struct bw_key tail)
{
	u64 low = level->first, high = level->end;
	u8 buffer[BLOOMWALL_MAX_KEY];
	struct bw_key found;

	if (level->host_len == key.len - tail.len)
		return high;
	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (read_tail(cover, middle, buffer, &found))
			return -1;
		if (bw_key_compare(found, tail) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int holds(struct bw_key_cover *cover, struct bw_key key, struct bw_key tail)
{
	u8 buffer[BLOOMWALL_MAX_KEY];
	struct bw_key found;

	if (cover->name_len && starts_with(key, cover->name, cover->name_len))
		return 1;
	for (u32 i = 0; tail.len && i < cover->depth; i++) {
		s64 after = search(cover, &cover->levels[i], key, tail);

		if (after == (s64)cover->levels[i].first)
			continue;
		if (after < 0 || read_tail(cover, after - 1, buffer, &found))
			return -1;
		if (tail_covers(found, tail))
			return 1;
	}
	return 0;
}

int bw_cover_holds(struct bw_key_cover *cover, struct bw_key key)
{
	return holds(cover, key, move_to(cover, key));
}

static int add_url(struct bw_key_cover *cover, struct bw_key key, struct bw_key tail)
{
	struct extent extent = { cover->tails.size, cover->tails.size + tail.len };
	u64 number = cover->offsets.size / sizeof(extent);
	u32 host_len = key.len - tail.len;

	if (!cover->depth || cover->levels[cover->depth - 1].host_len != host_len) {
		memcpy(cover->host, key.bytes, host_len);
		cover->levels[cover->depth++] =
			(struct bw_cover_level){ host_len, number, number, extent.start };
	}
	cover->levels[cover->depth - 1].end++;
	return bw_spool_append(&cover->tails, tail.bytes, tail.len) ?:
	       bw_spool_append(&cover->offsets, &extent, sizeof(extent));
}

static int keep(struct bw_key_cover *cover, struct bw_key key, struct bw_key tail)
{
	if (tail.len)
		return add_url(cover, key, tail);
	memcpy(cover->name, key.bytes, key.len);
	cover->name_len = key.len;
	return 0;
}

int bw_cover_keep(struct bw_key_cover *cover, struct bw_key key)
{
	return keep(cover, key, move_to(cover, key));
}

int bw_cover_add(struct bw_key_cover *cover, struct bw_key key)
{
	struct bw_key tail = move_to(cover, key);
	int found = holds(cover, key, tail);

	if (found)
		return found < 0 ? -1 : 0;
	return keep(cover, key, tail) ?: 1;
}

static bool name_meets(const struct bw_key_cover *cover, struct bw_key key)
{
	u32 len = cover->name_len;

	if (!len || cover->name[len - 1] != BLOOMWALL_KEY_EXACT)
		return len && starts_with(key, cover->name, len);
	return starts_with(key, cover->name, len - 1) && bw_key_host_len(key) == len - 1;
}

/* A name overlaps every URL of a level. A URL overlaps its parent path, or else its subpaths. */
static int meet_level(const struct bw_key_cover *cover, const struct bw_cover_level *level,
		      struct bw_key key, struct bw_key tail,
		      int (*met)(void *context, struct bw_key earlier), void *context)
{
	s64 after = tail.len ? search(cover, level, key, tail) : (s64)level->first;
	u8 url[BLOOMWALL_MAX_KEY];
	struct bw_key found;

	if (after < 0)
		return -1;
	memcpy(url, cover->host, level->host_len);
	for (u64 number = after - (after > (s64)level->first); number < level->end; number++) {
		if (read_tail(cover, number, url + level->host_len, &found))
			return -1;
		if (!tail.len || tail_covers(found, tail) || tail_covers(tail, found)) {
			if (met(context, (struct bw_key){ url, level->host_len + found.len }))
				return -1;
		} else if (number >= (u64)after) {
			break;
		}
	}
	return 0;
}

int bw_cover_meet(struct bw_key_cover *cover, struct bw_key key,
		  int (*met)(void *context, struct bw_key earlier), void *context)
{
	struct bw_key tail = move_to(cover, key);

	if (name_meets(cover, key) && met(context, (struct bw_key){ cover->name, cover->name_len }))
		return -1;
	for (u32 i = 0; i < cover->depth; i++) {
		if (meet_level(cover, &cover->levels[i], key, tail, met, context))
			return -1;
	}
	return 0;
}
