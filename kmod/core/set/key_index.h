/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One Bloom filter over the names and URLs of all exact lists. An unlisted request is looked up
 * only here.
 */
#ifndef BLOOMWALL_CORE_SET_KEY_INDEX_H
#define BLOOMWALL_CORE_SET_KEY_INDEX_H

#include "core/set/key_set.h"

struct bw_key_index;

struct bw_key_index *bw_key_index_build(const struct bw_key_set *const sets[BLOOMWALL_MAX_LISTS]);

bool bw_key_index_extend(struct bw_key_index *index,
			 const struct bw_key_set *const sets[BLOOMWALL_MAX_LISTS],
			 const struct bw_key_set *const old[BLOOMWALL_MAX_LISTS]);

void bw_key_index_free(struct bw_key_index *index);

size_t bw_key_index_bytes(const struct bw_key_index *index);

void bw_key_index_prefetch(const struct bw_key_index *index, const struct bw_request *request);

u64 bw_key_index_lanes(const struct bw_key_index *index, const struct bw_request *request);

void bw_key_index_lists(const struct bw_key_index *index, u64 lanes, struct bw_slots *slots);

bool bw_key_index_wants_url(const struct bw_key_index *index, const struct bw_request *request);

void bw_key_index_fill(const struct bw_key_index *index, struct bloomwall_fill *fill);

#endif
