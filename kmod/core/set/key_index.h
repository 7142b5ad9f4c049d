/* SPDX-License-Identifier: GPL-2.0-only */
/* One Bloom filter over the names and URLs of all exact lists: all that a miss consults. */
#ifndef BLOOMWALL_CORE_SET_KEY_INDEX_H
#define BLOOMWALL_CORE_SET_KEY_INDEX_H

#include "core/set/key_set.h"

struct bw_key_index;

/* sets goes by slot, with NULL where there is none. A result of NULL means no memory. */
struct bw_key_index *bw_key_index_build(const struct bw_key_set *const sets[BLOOMWALL_MAX_LISTS]);

/* NULL is ignored. */
void bw_key_index_free(struct bw_key_index *index);

/* Without the sets. */
size_t bw_key_index_bytes(const struct bw_key_index *index);

/* Starts to fetch the first word that a lookup reads. */
void bw_key_index_prefetch(const struct bw_key_index *index, const struct bw_request *request);

/* 0 for nearly every request that no set covers, and never for one that some set does. */
u64 bw_key_index_lanes(const struct bw_key_index *index, const struct bw_request *request);

/* Adds every slot whose set covers the request, and perhaps others. */
void bw_key_index_lists(const struct bw_key_index *index, const struct bw_request *request,
			struct bw_slots *slots);

/* Whether a URL entry may lie on the request's host or above it. The path is not read. */
bool bw_key_index_wants_url(const struct bw_key_index *index, const struct bw_request *request);

void bw_key_index_fill(const struct bw_key_index *index, struct bloomwall_fill *fill);

#endif
