/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffers that collect codes in memory, and sort them into a run. */
#ifndef BLOOMWALL_SET_SORTBUF_H
#define BLOOMWALL_SET_SORTBUF_H

#include "set/runs.h"
#include "util/memory.h"

/* The items in the order of input, and the array that sorting them makes. */
struct bw_sortbuf {
	struct bw_region items, sorted;
	size_t used, count;
};

/* All zeros is empty. */
struct bw_sortbufs {
	struct bw_sortbuf numbers;	/* single IPv4 addresses */
	struct bw_sortbuf strings;	/* all other codes, as the records of struct bw_string */
};

void bw_sortbufs_release(struct bw_sortbufs *buffers);

/* Before sorting: the memory that they will need after it, and the part not yet resident. */
size_t bw_sortbufs_size(const struct bw_sortbufs *buffers);
size_t bw_sortbufs_untouched(const struct bw_sortbufs *buffers);

int bw_sortbufs_sort(struct bw_sortbufs *buffers);

/* After sorting: returns a merger that reads the buffers and does not copy them. */
struct bw_merger *bw_sortbufs_merge(const struct bw_sortbufs *buffers);

/* Sorts them, appends them to the spool as one run, and releases them. */
int bw_sortbufs_write(struct bw_sortbufs *buffers, struct bw_spool *spool);

#endif
