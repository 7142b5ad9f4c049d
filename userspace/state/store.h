/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where state is saved: one file that holds everything, or a directory. That has a file "state",
 * and under "content" a compiled file for each list, so a change to one list writes no other.
 */
#ifndef BLOOMWALL_STATE_STORE_H
#define BLOOMWALL_STATE_STORE_H

#include "state/directory.h"
#include "state/saved.h"

struct bw_store {
	bool is_directory;
	char state[PATH_MAX];
	char content[PATH_MAX];
	int lock;
};

/* A NULL path is this namespace's directory. Waits for any other save or restore there to end. */
int bw_store_open(struct bw_store *store, const char *path, bool writing);
void bw_store_close(struct bw_store *store);

struct bw_path bw_store_content(const struct bw_store *store, const struct bw_saved_list *list);

/*
 * Removes the content that the state on disk has no use for. With keep_unknown, only that which
 * newer content of the same list has replaced.
 */
void bw_store_tidy(const struct bw_store *store, bool keep_unknown);

struct bw_store_reader {
	const struct bw_store *store;
	struct bw_saved saved;
	struct bw_infile *stream;
	struct bw_block_reader blocks;
};

/*
 * Begin, which fills in saved; then the content of each list in turn, for which each() may be
 * NULL; then finish. Only then is all of it known to be sound. End it even after a failure.
 */
int bw_store_read_begin(struct bw_store_reader *reader, const struct bw_store *store);
int bw_store_read_content(struct bw_store_reader *reader, const struct bw_saved_list *list,
			  bw_records_fn *each, void *context);
int bw_store_read_finish(struct bw_store_reader *reader);
void bw_store_read_end(struct bw_store_reader *reader);

/* All but the end, reading no file other than the state. */
int bw_store_verify_state(struct bw_store_reader *reader, const struct bw_store *store);

#endif
