/* SPDX-License-Identifier: GPL-2.0-only */
/* A number of entries held in memory, as `add`, `del` and `dump` need them. */
#ifndef BLOOMWALL_LISTS_ENTRIES_H
#define BLOOMWALL_LISTS_ENTRIES_H

#include "entry/text.h"
#include "netlink/change.h"
#include "read/read.h"

/* Keys and prefixes. Starts zeroed. */
struct bw_entries {
	struct bw_timed_entry *items;
	size_t count, room;
};

/* A bw_added_fn, which copies a key and splits a range. */
int bw_entries_add(void *entries, const struct bw_entry *entry, u64 milliseconds);
void bw_entries_free(struct bw_entries *entries);

/*
 * Takes operands, each an entry or "-" for a list on standard input. That is refused if most of
 * it is unreadable, unless forced.
 */
int bw_entries_read(struct bw_entries *entries, char *const *operands, size_t count,
		    const struct bw_read_options *options, bool force);

#endif
