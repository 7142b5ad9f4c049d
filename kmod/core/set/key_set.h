/* SPDX-License-Identifier: GPL-2.0-only */
/* An exact set of names and URLs, built once from ascending keys and never changed. */
#ifndef BLOOMWALL_CORE_SET_KEY_SET_H
#define BLOOMWALL_CORE_SET_KEY_SET_H

#include "core/set/key_table.h"

struct bw_keys_builder;
struct bw_key_set;

/* An iterator over a set. It is too large for the kernel stack. */
struct bw_keys_cursor {
	struct bw_table_cursor names, urls;
	struct bw_table_cursor *taken;
};

/* This and bw_keys_finish() return NULL if there is no memory. */
struct bw_keys_builder *bw_keys_begin(void);

/* The key must be valid. Returns 0, -ENOMEM, or -EINVAL if it is not above all earlier keys. */
int bw_keys_add(struct bw_keys_builder *builder, struct bw_key key);

/* Both of these free the builder. bw_keys_abort() and bw_keys_free() accept NULL. */
struct bw_key_set *bw_keys_finish(struct bw_keys_builder *builder);
void bw_keys_abort(struct bw_keys_builder *builder);

void bw_keys_free(struct bw_key_set *set);
size_t bw_keys_bytes(const struct bw_key_set *set);

/*
 * Returns the number of hashes that an index needs: one for each key, and one for each distinct
 * host of the URLs.
 */
u64 bw_keys_weight(const struct bw_key_set *set);

bool bw_keys_match(const struct bw_key_set *set, const struct bw_request *request,
		   struct bw_key_match *match);

bool bw_keys_any_below(const struct bw_key_set *set, struct bw_key host);

void bw_keys_rewind(struct bw_keys_cursor *cursor, const struct bw_key_set *set);
bool bw_keys_next(struct bw_keys_cursor *cursor, struct bw_key *key);

#endif
