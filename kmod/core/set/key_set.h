/* SPDX-License-Identifier: GPL-2.0-only */
/* An exact set of names and URLs, built once from ascending keys and never changed. */
#ifndef BLOOMWALL_CORE_SET_KEY_SET_H
#define BLOOMWALL_CORE_SET_KEY_SET_H

#include "core/set/key_table.h"

struct bw_keys_builder;
struct bw_key_set;

/* Too large for a kernel stack. */
struct bw_keys_cursor {
	struct bw_table_cursor names, urls;
	struct bw_table_cursor *taken;
};

/* NULL means no memory, here and in bw_keys_finish(). */
struct bw_keys_builder *bw_keys_begin(void);

/* The key is valid. -EINVAL unless it is above all earlier ones, or -ENOMEM. */
int bw_keys_add(struct bw_keys_builder *builder, struct bw_key key);

/* Both consume the builder. bw_keys_abort() and bw_keys_free() ignore NULL. */
struct bw_key_set *bw_keys_finish(struct bw_keys_builder *builder);
void bw_keys_abort(struct bw_keys_builder *builder);

void bw_keys_free(struct bw_key_set *set);
size_t bw_keys_bytes(const struct bw_key_set *set);

/* The keys, plus the distinct hosts of the URLs among them: what an index must hold. */
u64 bw_keys_weight(const struct bw_key_set *set);

/* Gives the widest name that covers the request, or else the exact name, or the widest URL. */
bool bw_keys_match(const struct bw_key_set *set, const struct bw_request *request,
		   struct bw_key_match *match);

/* Whether a name or an exact name lies strictly under that host. */
bool bw_keys_any_below(const struct bw_key_set *set, struct bw_key host);

/* In ascending order. Each key lasts until the next call. */
void bw_keys_rewind(struct bw_keys_cursor *cursor, const struct bw_key_set *set);
bool bw_keys_next(struct bw_keys_cursor *cursor, struct bw_key *key);

#endif
