/* SPDX-License-Identifier: GPL-2.0-only */
/* Codes in memory, from their arrival until they are a sorted run. */
#ifndef BLOOMWALL_SET_SORTBUF_H
#define BLOOMWALL_SET_SORTBUF_H

#include "set/runs.h"
#include "util/memory.h"

/* Items as they came, and then the array that sorting them makes. */
struct bw_pile {
	struct bw_region items, sorted;
	size_t used, count;
};

/* All zeros is empty. */
struct bw_piles {
	struct bw_pile numbers;		/* single IPv4 addresses */
	struct bw_pile strings;		/* all other codes, as the records of struct bw_string */
};

void bw_piles_release(struct bw_piles *piles);

/* Before sorting: the memory that they will have taken after it, and what is not yet resident. */
size_t bw_piles_size(const struct bw_piles *piles);
size_t bw_piles_untouched(const struct bw_piles *piles);

int bw_piles_sort(struct bw_piles *piles);

/* After sorting. The merger borrows them. */
struct bw_merger *bw_piles_merge(const struct bw_piles *piles);

/* Sorts them, appends them to the spool as one run, and releases them. */
int bw_piles_write(struct bw_piles *piles, struct bw_spool *spool);

#endif
