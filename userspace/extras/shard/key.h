/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The text that decides which node holds an entry and answers an item: the last two labels of the
 * canonical host, or the whole address, which has no brackets.
 */
#ifndef BLOOMWALL_EXTRAS_SHARD_KEY_H
#define BLOOMWALL_EXTRAS_SHARD_KEY_H

#include "entry/text.h"

struct bw_shard_key {
	char text[BW_HOST_ROOM + 16];
};

/* Whether an entry can match items of more than one key. */
bool bw_shard_everywhere(const struct bw_entry *entry);

/* Of any other entry. */
void bw_shard_key_of_entry(const struct bw_entry *entry, struct bw_shard_key *key);
void bw_shard_key_of_question(const struct bw_question *question, struct bw_shard_key *key);

#endif
