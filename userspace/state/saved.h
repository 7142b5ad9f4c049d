/* SPDX-License-Identifier: GPL-2.0-only */
/* What `save` keeps besides loaded content: each list's settings and added entries. */
#ifndef BLOOMWALL_STATE_SAVED_H
#define BLOOMWALL_STATE_SAVED_H

#include "fileformat/sections.h"

/* Pauses and timeouts are deadlines here, in Unix milliseconds, so they run out while off. */
struct bw_saved_list {
	char name[BLOOMWALL_MAX_LIST_NAME + 1];
	struct bw_list_settings settings;
	u64 loaded_at, content_id;	/* a list that was never loaded has no content */
	u8 *added;			/* added records */
	size_t added_len, added_room;
};

/* Starts zeroed. */
struct bw_saved {
	u64 saved_at;			/* Unix milliseconds */
	bool holds_content;		/* or else each list's is a compiled file of its own */
	size_t count;
	struct bw_saved_list *lists[BLOOMWALL_MAX_LISTS];
};

/* The wall clock, in Unix milliseconds. */
u64 bw_now_ms(void);

void bw_saved_free(struct bw_saved *saved);

/* Appends a list that is zeroed. */
struct bw_saved_list *bw_saved_new_list(struct bw_saved *saved);

/* NULL, and no message, if there is none of that name. */
struct bw_saved_list *bw_saved_find(const struct bw_saved *saved, const char *name);

int bw_saved_append(struct bw_saved_list *list, const void *added, size_t len);

/* Whether list is loaded if old was, and has each of old's added entries that has not expired. */
bool bw_saved_list_keeps(const struct bw_saved_list *list, const struct bw_saved_list *old, u64 now);

/* Gives list each added entry of old that it lacks, unless that has expired. */
int bw_saved_merge_added(struct bw_saved_list *list, const struct bw_saved_list *old, u64 now);

/*
 * Whether restoring either would do the same. Entries and pauses of old that have run out by now
 * make no difference, unless now is 0.
 */
bool bw_saved_equal(const struct bw_saved *fresh, const struct bw_saved *old, u64 now);

/* The milliseconds from now to one of its deadlines. */
u64 bw_saved_time_left(const struct bw_saved *saved, u64 deadline);

/* These take one block. They report nothing, and refuse a block of another type. */
bool bw_saved_state_decode(struct bw_saved *saved, const struct bw_block *block, u32 *count);
bool bw_saved_added_valid(const struct bw_block *block);

int bw_saved_write(const struct bw_saved *saved, struct bw_block_writer *writer);

/* Leaves the reader at the first list's content, or else at the END. */
int bw_saved_read(struct bw_saved *saved, struct bw_block_reader *reader);

/* The payload of a LIST block. Encoding returns its length, and decoding trusts nothing. */
u32 bw_saved_list_encode(const struct bw_saved_list *list, u8 payload[BW_BLOCK_ROOM]);
bool bw_saved_list_decode(struct bw_saved_list *list, const u8 *payload, u32 len);

#endif
