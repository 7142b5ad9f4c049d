// SPDX-License-Identifier: GPL-2.0-only
/* Union-find over the strips. The lower of two roots becomes the parent, so it stays the first. */
#include "entry/text.h"
#include "extras/map/islands.h"
#include "util/memory.h"

/* The strip at each position, or 0. An empty border gives every cell four neighbours. */
struct chart {
	u32 strips[BW_GRID_SIDE + 2][BW_GRID_SIDE + 2];
};

static u32 find_root(struct bw_strip *strips, u32 strip)
{
	while (strips[strip].parent != strip) {
		strips[strip].parent = strips[strips[strip].parent].parent;
		strip = strips[strip].parent;
	}
	return strip;
}

static void join(struct bw_strip *strips, u32 strip, u32 neighbour)
{
	if (!neighbour || neighbour == strip)
		return;
	strip = find_root(strips, strip);
	neighbour = find_root(strips, neighbour);
	strips[max(strip, neighbour)].parent = min(strip, neighbour);
}

static bool starts_strip(const struct bw_grid *grid, u32 cell)
{
	return grid->listed[cell] && (!cell || !grid->listed[cell - 1]);
}

static void add_cell(struct bw_islands *islands, struct chart *chart, const struct bw_grid *grid,
		     u32 cell)
{
	struct bw_point at = bw_grid_position(cell);
	u32 x = at.x + 1, y = at.y + 1, first = cell * BW_CELL_ADDRESSES;
	u32 number = islands->nr_strips + starts_strip(grid, cell);
	struct bw_strip *strip = &islands->strips[number];

	if (number > islands->nr_strips)
		*strip = (struct bw_strip){ .range.first = first, .parent = ++islands->nr_strips };
	strip->range.last = first + BW_CELL_ADDRESSES - 1;
	strip->cells++;
	strip->addresses += grid->listed[cell];

	chart->strips[y][x] = number;
	join(islands->strips, number, chart->strips[y - 1][x]);
	join(islands->strips, number, chart->strips[y + 1][x]);
	join(islands->strips, number, chart->strips[y][x - 1]);
	join(islands->strips, number, chart->strips[y][x + 1]);
}

/*
 * Links the strips of each island. It goes backwards, so that each chain is in ascending order and
 * is complete when its root is reached.
 */
static void gather(struct bw_islands *islands)
{
	for (u32 number = islands->nr_strips; number; number--) {
		struct bw_strip *strip = &islands->strips[number];
		struct bw_strip *root = &islands->strips[find_root(islands->strips, number)];

		if (root == strip) {
			islands->by_size[islands->count++] = root;
			continue;
		}
		root->cells += strip->cells;
		root->addresses += strip->addresses;
		strip->next = root->next;
		root->next = number;
	}
}

static int by_size(const void *left, const void *right)
{
	const struct bw_strip *a = *(struct bw_strip *const *)left;
	const struct bw_strip *b = *(struct bw_strip *const *)right;

	return (a->cells < b->cells) - (a->cells > b->cells) ?: (a > b) - (a < b);
}

/**
 * bw_islands_find() - group the listed cells that touch
 * @islands: must be zeroed; call bw_islands_release() even after a failure
 * @grid: the cells
 *
 * Return: 0, or -1 after reporting.
 */
int bw_islands_find(struct bw_islands *islands, const struct bw_grid *grid)
{
	size_t room = min_t(size_t, grid->cells, BW_GRID_CELLS / 2) + 1;
	struct chart *chart;

	islands->strips = bw_memory_new(room * sizeof(*islands->strips));
	islands->by_size = bw_memory_new(room * sizeof(*islands->by_size));
	chart = islands->strips && islands->by_size ? bw_memory_new(sizeof(*chart)) : NULL;
	if (!chart)
		return -1;
	for (u32 cell = 0; cell < BW_GRID_CELLS; cell++)
		if (grid->listed[cell])
			add_cell(islands, chart, grid, cell);
	free(chart);
	gather(islands);
	qsort(islands->by_size, islands->count, sizeof(*islands->by_size), by_size);
	return 0;
}

/**
 * bw_islands_release() - free the islands
 * @islands: from bw_islands_find()
 */
void bw_islands_release(struct bw_islands *islands)
{
	free(islands->strips);
	free(islands->by_size);
}

/**
 * bw_island_prefixes() - list the fewest prefixes that cover exactly the cells of an island
 * @islands: all islands
 * @island: one of them
 * @take: called with the text of each prefix, in ascending order
 * @context: for @take
 */
void bw_island_prefixes(const struct bw_islands *islands, const struct bw_strip *island,
			void (*take)(void *context, const char *prefix), void *context)
{
	char text[BW_TEXT_MAX];

	for (u32 number = island - islands->strips; number; number = islands->strips[number].next) {
		struct bw_entry strip = { .kind = BW_IPV4, .v4 = islands->strips[number].range };
		struct bw_entry prefix;

		bw_for_each_prefix(&prefix, &strip) {
			bw_format_entry(&prefix, text);
			take(context, text);
		}
	}
}
