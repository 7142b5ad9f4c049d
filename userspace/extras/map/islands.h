/* SPDX-License-Identifier: GPL-2.0-only */
/* The groups of listed cells that touch up, down, left or right. */
#ifndef BLOOMWALL_EXTRAS_MAP_ISLANDS_H
#define BLOOMWALL_EXTRAS_MAP_ISLANDS_H

#include "extras/map/grid.h"

/*
 * A run of listed cells that are consecutive on the curve, and therefore touch. An island is
 * represented by its first strip.
 */
struct bw_strip {
	struct bw_range4 range;
	u32 parent;
	u32 next;		/* in the same island, or 0 */
	u32 cells;		/* in a first strip, this and @addresses are the island's totals */
	u64 addresses;
};

struct bw_islands {
	struct bw_strip *strips;	/* ascending, from 1 */
	u32 nr_strips;
	struct bw_strip **by_size;	/* most cells first, and then by address */
	u32 count;
};

int bw_islands_find(struct bw_islands *islands, const struct bw_grid *grid);
void bw_islands_release(struct bw_islands *islands);
void bw_island_prefixes(const struct bw_islands *islands, const struct bw_strip *island,
			void (*take)(void *context, const char *prefix), void *context);

#endif
