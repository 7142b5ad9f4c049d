/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The shard key decides which node stores an entry, and which node is asked about an item. It is
 * the last two labels of the canonical host, or the whole address without brackets.
 */
#ifndef BLOOMWALL_EXTRAS_SHARD_KEY_H
#define BLOOMWALL_EXTRAS_SHARD_KEY_H

#include "entry/text.h"

struct bw_shard_key {
	char text[BW_HOST_ROOM + 16];
};

bool bw_shard_everywhere(const struct bw_entry *entry);
void bw_shard_key_of_entry(const struct bw_entry *entry, struct bw_shard_key *key);
void bw_shard_key_of_question(const struct bw_question *question, struct bw_shard_key *key);

#endif
