/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A byte buffer of any length, which grows and shrinks at its end. The end is in memory. The rest
 * is in a temporary file without a name, which disappears however the process ends.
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

/**
 * bw_spool_end() - get room at the end of a spool
 * @spool: the spool; the caller adds the number of bytes that it wrote to its size
 * @len: the room needed, at most %BW_SPOOL_PIECE
 *
 * Return: where to write, or NULL after reporting.
 */
static inline u8 *bw_spool_end(struct bw_spool *spool, size_t len)
{
	if (spool->size - spool->filed + len > spool->window_size && bw_spool_flush(spool))
		return NULL;
	return spool->window + (spool->size - spool->filed);
}

/**
 * bw_spool_append() - append bytes to a spool
 * @spool: the spool
 * @bytes: the data
 * @len: its length, at most %BW_SPOOL_PIECE
 *
 * Return: 0, or -1 after reporting.
 */
static inline int bw_spool_append(struct bw_spool *spool, const void *bytes, size_t len)
{
	u8 *end = bw_spool_end(spool, len);

	if (!end)
		return -1;
	memcpy(end, bytes, len);
	spool->size += len;
	return 0;
}

/**
 * bw_spool_truncate() - shorten a spool
 * @spool: the spool
 * @size: the new size, which is at most the old one
 */
static inline void bw_spool_truncate(struct bw_spool *spool, u64 size)
{
	spool->size = size;
	spool->filed = min(spool->filed, size);
}

int bw_spool_read(const struct bw_spool *spool, u64 offset, void *to, size_t len);

#endif
