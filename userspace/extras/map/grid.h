/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The IPv4 space as a square of cells, one for each /24. Cells are numbered by their first three
 * octets, and laid along a Hilbert curve, which keeps every prefix a square or a pair of squares.
 */
#ifndef BLOOMWALL_EXTRAS_MAP_GRID_H
#define BLOOMWALL_EXTRAS_MAP_GRID_H

#include "core/util/entry.h"

#define BW_GRID_SIDE 4096
#define BW_GRID_CELLS (BW_GRID_SIDE * BW_GRID_SIDE)
#define BW_CELL_ADDRESSES 256

struct bw_grid {
	u64 addresses;
	u32 cells;			/* cells with at least one listed address */
	u16 listed[BW_GRID_CELLS];	/* addresses in each */
};

struct bw_point {
	u32 x, y;
};

void bw_grid_add(struct bw_grid *grid, struct bw_range4 range);
struct bw_point bw_grid_position(u32 cell);

#endif
