/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a file so that readers, and the disk after a crash, have the whole old one or the whole
 * new one. A link to a file is followed, and the old file's mode is kept. What cannot be replaced
 * (a device, a pipe, or "-" for standard output) is simply written to.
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

/* mode is for a file that is new, and the umask applies. */
int bw_atomic_open(struct bw_atomic *file, const char *path, mode_t mode);

/* fwrite(), but a failure is reported at once. */
int bw_atomic_write(struct bw_atomic *file, const void *bytes, size_t len);

/* Either ends the file, even by failing. Aborting one that has ended, or is zeroed, is harmless. */
int bw_atomic_commit(struct bw_atomic *file);
void bw_atomic_abort(struct bw_atomic *file);

/* Makes a new name outlast a power cut. It fails with errno set, and without a message. */
int bw_sync_parent(const char *path);

#endif
