/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorted keys, stored without the prefixes that they share. */
#ifndef BLOOMWALL_CORE_SET_KEY_TABLE_H
#define BLOOMWALL_CORE_SET_KEY_TABLE_H

#include "core/util/entry.h"

/* A table or a writer that is all zero is empty. */
struct bw_key_table {
	struct bw_key_chunk **chunks;
	size_t count, room;
	size_t bytes;
};

struct bw_table_writer {
	struct bw_key_table table;
	struct bw_key_chunk *open;
	u32 in_bucket;
	u32 last_len;
	u8 last[BLOOMWALL_MAX_KEY];
};

struct bw_table_cursor {
	const struct bw_key_table *table;
	size_t chunk;
	u32 offset;
	u32 len;
	u8 key[BLOOMWALL_MAX_KEY];
};

/*
 * The result of a search: how the first key that is not below the wanted key compares with it. It
 * is all zero if there is no such key.
 */
struct bw_nearest {
	u32 common;	/* the length of their common prefix */
	bool equal;
};

/* Each key must be above the previous one. Both functions return 0 or -ENOMEM. */
int bw_table_append(struct bw_table_writer *writer, struct bw_key key);
int bw_table_finish(struct bw_table_writer *writer, struct bw_key_table *table);

/* Frees whatever the writer still holds, finished or not. */
void bw_table_writer_destroy(struct bw_table_writer *writer);
void bw_table_destroy(struct bw_key_table *table);

/* Looks for the key that is head followed by tail. */
struct bw_nearest bw_table_seek(const struct bw_key_table *table, struct bw_key head,
				struct bw_key tail);

/* After each of these, the cursor contains a key, or its len is 0 at the end of the table. */
void bw_table_first(struct bw_table_cursor *cursor, const struct bw_key_table *table);
void bw_table_next(struct bw_table_cursor *cursor);

#endif
