/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entries that were added one by one, to all the lists of a namespace: a hash table behind a
 * counting Bloom filter. Each entry knows the generations in which it arrives and leaves, so a
 * change is made in the table itself, unseen, and takes effect with its snapshot. Readers hold
 * RCU, and everything else the namespace's lock.
 */
#ifndef BLOOMWALL_LISTS_ADDED_H
#define BLOOMWALL_LISTS_ADDED_H

#include <linux/rbtree.h>
#include <linux/rhashtable-types.h>

#include "core/set/candidates.h"
#include "core/set/content.h"
#include "core/set/counting.h"

#define BW_NEVER U64_MAX

struct bw_added_entry {
	struct rhlist_head link;
	u64 hash;			/* the table's key, shared by the same entry in other lists */
	u64 added_in;			/* generations */
	atomic64_t deleted_in;
	atomic64_t expires;		/* on bw_now()'s clock */
	u64 renewed;			/* what expires is to be, if the change is committed */
	struct rb_node by_time;
	union {
		struct list_head peers;	/* in its slot, or among the touched */
		struct rcu_head rcu;
	};
	u16 len;
	u8 slot;
	u8 kind;
	bool exception;
	u8 prefix_length;
	u8 bytes[];			/* a key, or the first address as struct bw_item has it */
};

struct bw_added_usage {
	struct bloomwall_counts counts;
	size_t bytes;
};

/* The prefix lengths in use, which are the only ones that a lookup tries. */
struct bw_lengths {
	u64 bits[3];
	u32 count[129];
};

/* The counts are as they will be if the change under way is committed. */
struct bw_added {
	struct bw_counting __rcu *filter;
	u64 seed;
	struct bw_lengths lengths[2];
	struct bw_shapes shapes;
	struct rhltable table;

	size_t count[BW_KINDS];
	size_t urls;			/* exceptions too */
	u64 record_bytes;		/* of all entries, as added records */
	size_t filtered;		/* hashes in the filter */
	struct rb_root_cached by_time;
	struct list_head touched;
	struct {
		struct list_head entries;
		struct bw_added_usage usage;
	} slots[BLOOMWALL_MAX_LISTS];
};

/* added.c: changes, each made for a generation and then either settled or undone. */

struct bw_added *bw_added_new(void);
void bw_added_free(struct bw_added *added);

int bw_added_put(struct bw_added *added, u64 generation, u8 slot, const struct bw_entry *entry,
		 u64 expires);
void bw_added_delete(struct bw_added *added, u64 generation, u8 slot,
		     const struct bw_entry *entry);
void bw_added_flush(struct bw_added *added, u64 generation, u8 slot);

void bw_added_commit(struct bw_added *added);
void bw_added_rollback(struct bw_added *added, u64 generation);

bool bw_added_holds(struct bw_added *added, u8 slot, const struct bw_entry *entry);
struct bw_entry bw_added_entry_of(const struct bw_added_entry *node);

/* Frees what has expired, which stopped matching on time. */
void bw_added_expire(struct bw_added *added);
u64 bw_added_next_expiry(const struct bw_added *added);

/* The memory that must stay available for the table to grow and, if asked, to be saved. */
u64 bw_added_headroom(const struct bw_added *added, bool for_saving);

/* Without the entries, which count with their lists. */
size_t bw_added_bytes(struct bw_added *added);

static inline struct bw_added_usage bw_added_usage(const struct bw_added *added, u8 slot)
{
	return added ? added->slots[slot].usage : (struct bw_added_usage){};
}

/* added_table.c: the table and its filter. */

int bw_added_table_init(struct bw_added *added);
void bw_added_table_destroy(struct bw_added *added);

/* Sizes the filter for that many more hashes, larger or smaller. Only growing can fail. */
int bw_added_reserve(struct bw_added *added, size_t more);

/* The node for an entry, whatever its generations, or NULL. */
struct bw_added_entry *bw_added_find(struct bw_added *added, u8 slot, const struct bw_entry *entry);

/* A node that arrives in that generation and is among the touched, or NULL. */
struct bw_added_entry *bw_added_insert(struct bw_added *added, u64 generation, u8 slot,
				       const struct bw_entry *entry);
void bw_added_remove(struct bw_added *added, struct bw_added_entry *node);

/* Each pair is for entries, then exceptions. */
struct bw_added_cover {
	struct bw_slots slots[2];
	/* If found is not NULL: for this slot, which entry and exception it was. */
	union bw_found *found;
	u8 slot;
};

/* Adds the lists whose added entries cover the item. */
void bw_added_lookup(struct bw_added *added, u64 generation, const struct bw_item *item,
		     struct bw_added_cover *cover);

/* True if that list has an added name, or exception, under the host; rarely also if not. */
bool bw_added_any_below(struct bw_added *added, u8 slot, bool exception, struct bw_key host);

/* False for nearly every address that no added entry covers. */
bool bw_added_may_cover4(const struct bw_added *added, u32 address);
bool bw_added_may_cover6(const struct bw_added *added, struct bw_ip6 address);

#endif
