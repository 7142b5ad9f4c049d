// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv6_layout.h"
#include "core/set/ipv6_set.h"
#include "core/util/mem.h"

void bw_ipv6_free(struct bw_ipv6_set *set)
{
	if (set)
		bw_free(set, set->size);
}

size_t bw_ipv6_bytes(const struct bw_ipv6_set *set)
{
	return bw_footprint(set->size);
}

u32 bw_ipv6_positions(const struct bw_ipv6_set *set)
{
	return set->points.count;
}

static u32 bisect(const struct bw_points *points, u32 first, u32 end, struct bw_ip6 address)
{
	while (first < end) {
		u32 middle = (first + end) / 2;

		if (bw_ip6_less(address, bw_point_address(points, middle)))
			end = middle;
		else
			first = middle + 1;
	}
	return first;
}

/* Returns the number of points at or below an address. */
static u32 count_points(const struct bw_ipv6_set *set, struct bw_ip6 address)
{
	const struct bw_ipv6_node *node = set->nodes;
	const u32 *cell;
	u32 end;

	for (;;) {
		if (bw_shared_bits6(address, node->lowest) < node->skip)
			return bw_ip6_less(address, node->lowest) ? node->first : node->end;
		cell = &set->cells[node->cells + bw_node_cell(node, address)];
		if (!(cell[0] & BW_CELL_IS_NODE))
			break;
		node = &set->nodes[cell[0] & ~BW_CELL_IS_NODE];
	}
	end = cell[1] & BW_CELL_IS_NODE ? set->nodes[cell[1] & ~BW_CELL_IS_NODE].first : cell[1];
	return bisect(&set->points, cell[0], end, address);
}

static bool matches(const struct bw_points *points, u32 index, struct bw_ip6 address)
{
	return bw_shared_bits6(address, bw_point_address(points, index)) >=
	       bw_point_length(points, index);
}

int bw_ipv6_find(const struct bw_ipv6_set *set, struct bw_ip6 address)
{
	int last = count_points(set, address) - 1;

	return last >= 0 && matches(&set->points, last, address) ? last : -1;
}

bool bw_ipv6_step(struct bw_ipv6_walk *walk, struct bw_range6 *range)
{
	const struct bw_points *points = &walk->set->points;
	unsigned int length;
	struct bw_ip6 first;

	if (walk->position == points->count)
		return false;
	first = bw_point_address(points, walk->position);
	length = bw_point_length(points, walk->position++);
	*range = (struct bw_range6){ first, bw_prefix6(first, length).last };
	if (!length && walk->position < points->count)
		range->last = bw_ip6_previous(bw_point_address(points, walk->position++));
	return true;
}

/**
 * bw_ipv6_next() - find the range that contains an address, or else the first one after it
 * @set: the set
 * @from: the address
 * @range: receives the whole range
 *
 * Return: false if there is no such range.
 */
bool bw_ipv6_next(const struct bw_ipv6_set *set, struct bw_ip6 from, struct bw_range6 *range)
{
	struct bw_ipv6_walk walk = { set, count_points(set, from) };

	if (walk.position && matches(&set->points, walk.position - 1, from))
		walk.position--;
	return bw_ipv6_step(&walk, range);
}
