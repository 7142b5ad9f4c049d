/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An IPv6 set is a sorted array of points, each an address and a prefix length. The last point at
 * or below an address decides: the set holds the address if it shares that many bits with the
 * point. A range that is not a prefix takes two points: one of length 0, which matches everything,
 * and just after the range one of length BW_POINT_GAP, which matches nothing. If all points have
 * zeros in their lower half, that half is not stored.
 *
 * A tree finds the point. A node skips the bits that all its points share, and has a cell for each
 * value of the next few, about one cell for two points. A cell holds the index of the first point
 * that is not below it or, if it is crowded, the number of another node. For 2001:db8::/48,
 * 2001:db8:1::1 to 2001:db8:1::5 and 2001:db8:c000::/36:
 *
 *	points	0: 2001:db8:: 48   1: 2001:db8:1::1 0   2: 2001:db8:1::6 GAP   3: 2001:db8:c000:: 36
 *	root	skip 32 bits, then take 2; cells 0, 3, 3, 3, and 4 for the end
 *
 * 2001:db8:1::3 is in cell 0, so among points 0 to 2. Point 1 decides, and matches.
 */
#ifndef BLOOMWALL_CORE_SET_IPV6_LAYOUT_H
#define BLOOMWALL_CORE_SET_IPV6_LAYOUT_H

#include "core/util/entry.h"
#include "core/util/prefix.h"

#define BW_POINT_GAP 129
#define BW_POINT_NARROW 9	/* bytes: the upper half and the length */
#define BW_POINT_WIDE 17	/* and then the lower half */
#define BW_CELL_IS_NODE 0x80000000U

struct bw_points {
	const u8 *bytes;
	u32 count;
	u32 stride;
};

struct bw_ipv6_node {
	struct bw_ip6 lowest;
	u32 first, end;		/* the range of its points */
	u32 cells;		/* the index of its first cell */
	u8 skip, bits;
};

struct bw_ipv6_set {
	size_t size;
	struct bw_points points;
	const u32 *cells;
	struct bw_ipv6_node nodes[];
};

static inline const u8 *bw_point(const struct bw_points *points, u32 index)
{
	return points->bytes + (size_t)index * points->stride;
}

static inline struct bw_ip6 bw_point_address(const struct bw_points *points, u32 index)
{
	const u8 *point = bw_point(points, index);
	u64 lo = points->stride == BW_POINT_WIDE ? get_unaligned_le64(point + BW_POINT_NARROW) : 0;

	return (struct bw_ip6){ get_unaligned_le64(point), lo };
}

static inline unsigned int bw_point_length(const struct bw_points *points, u32 index)
{
	return bw_point(points, index)[sizeof(u64)];
}

/* Returns the cell that an address is in. The address must share the bits that the node skips. */
static inline u32 bw_node_cell(const struct bw_ipv6_node *node, struct bw_ip6 address)
{
	u64 rest;

	if (node->skip < 64)
		rest = address.hi << node->skip | address.lo >> 1 >> (63 - node->skip);
	else
		rest = address.lo << (node->skip - 64);
	return rest >> (64 - node->bits);
}

#endif
