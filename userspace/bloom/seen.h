/* SPDX-License-Identifier: GPL-2.0-only */
/* A growing set of hashes. Unlike a filter, it can tell a duplicate from a false positive. */
#ifndef BLOOMWALL_BLOOM_SEEN_H
#define BLOOMWALL_BLOOM_SEEN_H

#include "core/util/shim.h"

/* All zeros is an empty set. A slot of 0 is empty, so the hash 0 is never stored. */
struct bw_seen {
	u64 *slots;
	size_t room, count;
};

/* Returns 0, or -1 after reporting. */
int bw_seen_add(struct bw_seen *seen, const u64 *hashes, size_t count);
void bw_seen_clear(struct bw_seen *seen);

#endif
