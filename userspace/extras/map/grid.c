// SPDX-License-Identifier: GPL-2.0-only
#include "extras/map/grid.h"

/**
 * bw_grid_add() - mark a range of addresses as listed
 * @grid: the grid
 * @range: must not overlap a range that was added before
 */
void bw_grid_add(struct bw_grid *grid, struct bw_range4 range)
{
	for (u64 first = range.first; first <= range.last;) {
		u64 end = min_t(u64, first | (BW_CELL_ADDRESSES - 1), range.last) + 1;
		u16 *listed = &grid->listed[first / BW_CELL_ADDRESSES];

		grid->cells += !*listed;
		grid->addresses += end - first;
		*listed += end - first;
		first = end;
	}
}

/**
 * bw_grid_position() - find a cell on the Hilbert curve
 * @cell: the first three octets of its addresses
 *
 * This works from the smallest square outwards. The curve visits the four quarters of a square in a
 * U shape. In the first and last quarter it is mirrored about a diagonal, so that the ends meet.
 *
 * Return: the position. The first cell is at the top left, and the last at the top right.
 */
struct bw_point bw_grid_position(u32 cell)
{
	struct bw_point at = {};

	for (u32 side = 1; side < BW_GRID_SIDE; side *= 2, cell /= 4) {
		switch (cell % 4) {
		case 0:
			at = (struct bw_point){ at.y, at.x };
			break;
		case 1:
			at = (struct bw_point){ at.x, at.y + side };
			break;
		case 2:
			at = (struct bw_point){ at.x + side, at.y + side };
			break;
		default:
			at = (struct bw_point){ 2 * side - 1 - at.y, side - 1 - at.x };
		}
	}
	return at;
}
