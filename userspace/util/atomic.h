/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replacing a file atomically. Readers, and the disk after a crash, have either the whole old file
 * or the whole new one. A symbolic link is followed, and the old file's mode is kept. A device, a
 * pipe, or "-" for standard output cannot be replaced, and is written to directly.
 */
#ifndef BLOOMWALL_UTIL_ATOMIC_H
#define BLOOMWALL_UTIL_ATOMIC_H

#include <sys/types.h>

#include "util/util.h"

struct bw_atomic {
	FILE *stream;		/* write here; bw_atomic_commit() notices any failure */
	const char *path;	/* borrowed */
	char *target;		/* the path with links resolved, or NULL if written in place */
	char *draft;		/* the name of the new file until it is complete */
	bool draft_exists;
};

int bw_atomic_open(struct bw_atomic *file, const char *path, mode_t mode);
int bw_atomic_write(struct bw_atomic *file, const void *bytes, size_t len);
int bw_atomic_commit(struct bw_atomic *file);
void bw_atomic_abort(struct bw_atomic *file);
int bw_sync_parent(const char *path);

#endif
