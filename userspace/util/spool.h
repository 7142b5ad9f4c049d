/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A string of bytes of any length, which grows and shrinks at its end. The end is in memory, and
 * the rest is in a temporary file that has no name, so that it vanishes on any exit.
 */
#ifndef BLOOMWALL_UTIL_SPOOL_H
#define BLOOMWALL_UTIL_SPOOL_H

#include "core/util/shim.h"

/* The most that can be appended at once. */
#define BW_SPOOL_PIECE (32 << 10)

/* All zeros is empty. */
struct bw_spool {
	u64 size;
	u64 filed;		/* how much of that is in the file */
	u8 *window;		/* the rest */
	size_t window_size;
	bool has_file;
	int file;
};

void bw_spool_release(struct bw_spool *spool);

int bw_spool_flush(struct bw_spool *spool);

/* Room at the end for len bytes, or NULL. The caller adds what it wrote to size. */
static inline u8 *bw_spool_end(struct bw_spool *spool, size_t len)
{
	if (spool->size - spool->filed + len > spool->window_size && bw_spool_flush(spool))
		return NULL;
	return spool->window + (spool->size - spool->filed);
}

static inline int bw_spool_append(struct bw_spool *spool, const void *bytes, size_t len)
{
	u8 *end = bw_spool_end(spool, len);

	if (!end)
		return -1;
	memcpy(end, bytes, len);
	spool->size += len;
	return 0;
}

static inline void bw_spool_truncate(struct bw_spool *spool, u64 size)
{
	spool->size = size;
	spool->filed = min(spool->filed, size);
}

int bw_spool_read(const struct bw_spool *spool, u64 offset, void *to, size_t len);

#endif
