// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "core/util/key.h"
#include "entry/parts.h"
#include "read/parser/marks.h"
#include "util/available.h"
#include "util/util.h"

/* What tsearch() and malloc() add to each node. */
#define NODE_OVERHEAD 48

struct mark {
	struct bw_entry entry;		/* first, so that an entry finds its mark */
	u64 flags;
	u8 key[];
};

/* A walk through the keys above one. Start with zeros in all but the entry. */
struct walk {
	const struct bw_entry *entry;
	u32 host_len, tail_len;
	struct bw_entry above;
};

static int compare(const void *first, const void *second)
{
	const struct bw_entry *a = first, *b = second;

	if (a->kind != b->kind)
		return a->kind - b->kind;
	if (a->kind == BW_KEY)
		return bw_key_compare(a->key, b->key);
	return a->kind == BW_IPV4 ? memcmp(&a->v4, &b->v4, sizeof(a->v4)) :
				    memcmp(&a->v6, &b->v6, sizeof(a->v6));
}

static struct mark *find(void *tree, const struct bw_entry *entry)
{
	struct mark **found = tfind(entry, &tree, compare);

	return found ? *found : NULL;
}

/* Each parent of the host, alone and with each start of the path; then a URL's exact name. */
static bool step(struct walk *walk, u8 *room)
{
	struct bw_key key = walk->entry->key;
	u32 host_len, len;

	if (walk->entry->kind != BW_KEY)
		return false;
	host_len = bw_key_host_len(key);
	if (walk->host_len > host_len)
		return false;
	if (walk->host_len && host_len + walk->tail_len < key.len &&
	    key.bytes[host_len] != BLOOMWALL_KEY_EXACT) {
		walk->tail_len = bw_find_marker(key.bytes, host_len + walk->tail_len + 1, key.len) -
				 host_len;
	} else if (walk->host_len < host_len) {
		const u8 *dot = memchr(key.bytes + walk->host_len, '.', host_len - walk->host_len);

		walk->host_len = *key.bytes == '[' ? host_len : (u32)(dot + 1 - key.bytes);
		walk->tail_len = 0;
	} else {
		return false;
	}
	len = walk->host_len + walk->tail_len;
	memcpy(room, key.bytes, walk->host_len);
	memcpy(room + walk->host_len, key.bytes + host_len, walk->tail_len);
	if (len == key.len) {
		if (!walk->tail_len)
			return false;
		room[host_len] = BLOOMWALL_KEY_EXACT;
		len = host_len + 1;
	}
	walk->above = (struct bw_entry){ .kind = BW_KEY, .key = { room, len } };
	return true;
}

struct bw_entry bw_exact_name(struct bw_key name, u8 *room)
{
	name.len -= bw_key_is_exact(name);
	*(u8 *)mempcpy(room, name.bytes, name.len) = BLOOMWALL_KEY_EXACT;
	return (struct bw_entry){ .kind = BW_KEY, .key = { room, name.len + 1 } };
}

u64 bw_marks_get(void *tree, const struct bw_entry *entry)
{
	const struct mark *mark = find(tree, entry);

	return mark ? mark->flags : 0;
}

void *bw_marks_allocate(size_t size)
{
	void *node = bw_memory_claim(size + NODE_OVERHEAD) ? malloc(size) : NULL;

	if (!node)
		bw_error("too little memory is available to compare the rules of this list with its exceptions; free some memory, or split the list");
	return node;
}

int bw_marks_set(void **tree, const struct bw_entry *entry, u64 flags)
{
	struct mark *mark = find(*tree, entry);
	size_t len = entry->kind == BW_KEY ? entry->key.len : 0;

	if (mark) {
		mark->flags |= flags;
		return 0;
	}
	mark = bw_marks_allocate(sizeof(*mark) + len);
	if (!mark)
		return -1;
	mark->entry = *entry;
	mark->flags = flags;
	if (len)
		mark->entry.key.bytes = memcpy(mark->key, entry->key.bytes, len);
	if (tsearch(mark, tree, compare))
		return 0;
	free(mark);
	return bw_error("out of memory");
}

int bw_marks_set_above(void **tree, const struct bw_entry *entry, u64 flags)
{
	struct walk walk = { .entry = entry };
	u8 room[BLOOMWALL_MAX_KEY];

	while (step(&walk, room))
		if (bw_marks_set(tree, &walk.above, flags))
			return -1;
	return 0;
}

void bw_marks_clear(void *tree, const struct bw_entry *entry, u64 flags)
{
	struct mark *mark = find(tree, entry);

	if (mark)
		mark->flags &= ~flags;
}

u64 bw_marks_above(void *tree, const struct bw_entry *entry)
{
	struct walk walk = { .entry = entry };
	u8 room[BLOOMWALL_MAX_KEY];
	u64 flags = 0;

	while (tree && step(&walk, room))
		flags |= bw_marks_get(tree, &walk.above);
	return flags;
}

void bw_marks_add_above(void *tree, const struct bw_entry *entry, u64 wanted, u64 flags)
{
	struct walk walk = { .entry = entry };
	u8 room[BLOOMWALL_MAX_KEY];

	while (tree && step(&walk, room)) {
		struct mark *mark = find(tree, &walk.above);

		if (mark && mark->flags & wanted)
			mark->flags |= flags;
	}
}

void bw_marks_free(void *tree)
{
	tdestroy(tree, free);
}
