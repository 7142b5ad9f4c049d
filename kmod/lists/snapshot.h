/* SPDX-License-Identifier: GPL-2.0-only */
/* All the lists of a namespace at one moment. A packet is judged by one snapshot throughout. */
#ifndef BLOOMWALL_LISTS_SNAPSHOT_H
#define BLOOMWALL_LISTS_SNAPSHOT_H

#include "core/set/ipv4_index.h"
#include "lists/list.h"
#include "lists/namespace.h"

struct bw_snapshot {
	/* A copy of ipv4's if that is all to be asked about an IPv4 packet's addresses, or zeros. */
	struct bw_ipv4_summary shortcut;

	/* What a miss consults. Each is NULL if it would be empty. */
	struct bw_ipv4_index *ipv4;
	struct bw_ipv6_index *ipv6;
	struct bw_key_index *keys;
	struct bw_added *added[BW_KINDS];
	bool any_unindexed[BW_KINDS];

	bool holds[BW_KINDS];
	bool marks;			/* some list marks addresses */
	bool matches_after_nat;		/* some list does */
	bool unindexed_urls;		/* approximate, added or excepted */
	struct bw_slots unindexed[BW_KINDS];	/* inverted or approximate: always candidates */

	u64 generation;
	struct rcu_head rcu;
	unsigned int count, room;
	struct bw_list lists[];		/* the one that would decide first */
};

#define bw_for_each_list(list, snapshot) \
	for (list = (snapshot)->lists; list < (snapshot)->lists + (snapshot)->count; list++)

extern struct bw_snapshot bw_no_lists;

/* True only if the hook that judges this address has nothing else to do about addresses. */
static __always_inline bool bw_snapshot_skips(const struct bw_snapshot *snapshot, u32 address)
{
	return snapshot->shortcut.words && !bw_ipv4_summary_has(&snapshot->shortcut, address);
}

static inline struct bw_snapshot *bw_snapshot_locked(struct bw_net *bw)
{
	return rcu_dereference_protected(bw->snapshot, lockdep_is_held(&bw->lock));
}

/* The next generation, with old's lists and room for more, to be changed and then sealed. */
struct bw_snapshot *bw_snapshot_copy(const struct bw_snapshot *old, unsigned int more);

struct bw_list *bw_snapshot_find(struct bw_snapshot *snapshot, const char *name);

/* A list with only its name and slot, or NULL if there are too many. */
struct bw_list *bw_snapshot_append(struct bw_snapshot *next, const char *name);
void bw_snapshot_remove(struct bw_snapshot *next, struct bw_list *list);

/* Works out everything else from the lists, reusing each index of old's that still serves. */
int bw_snapshot_finish(struct bw_snapshot *next, const struct bw_snapshot *old,
		     struct bw_added *added);

/*
 * Frees a snapshot that is not published, but for what it shares with the one that is. If there
 * is anything large to free, it first waits for packets that may still be using it.
 */
void bw_snapshot_free(struct bw_snapshot *snapshot, struct bw_snapshot *published);

size_t bw_snapshot_bytes(const struct bw_snapshot *snapshot);

#endif
