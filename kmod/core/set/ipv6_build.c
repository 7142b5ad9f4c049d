// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/ipv6_layout.h"
#include "core/set/ipv6_set.h"
#include "core/util/vector.h"

/* A cell with more points than this gets a node, since they no longer fit two cache lines. */
#define CROWDED 8

/*
 * This limits the tree's memory and depth for any input. A cell that is still crowded at this depth
 * is searched by bisection.
 */
#define MAX_DEPTH 4

/* With this limit, the points and the cells of all levels can be counted in 31 bits. */
#define MAX_POINTS (1U << 28)

struct bw_ipv6_builder {
	struct bw_vector bytes;		/* the points, all in the wide form */
	struct bw_vector nodes;
	struct bw_vector cells;
	struct bw_points points;
	bool wide;
	bool started;
	struct bw_range6 pending;		/* not yet stored: the next range may extend it */
};

struct bw_ipv6_builder *bw_ipv6_begin(void)
{
	return bw_alloc(sizeof(struct bw_ipv6_builder));
}

void bw_ipv6_abort(struct bw_ipv6_builder *builder)
{
	if (!builder)
		return;
	bw_vector_free(&builder->bytes);
	bw_vector_free(&builder->nodes);
	bw_vector_free(&builder->cells);
	bw_free(builder, sizeof(*builder));
}

static int add_point(struct bw_ipv6_builder *builder, struct bw_ip6 address, unsigned int length)
{
	u8 *point;

	if (builder->points.count == MAX_POINTS)
		return -ENOMEM;
	point = bw_vector_append(&builder->bytes, BW_POINT_WIDE);
	if (!point)
		return -ENOMEM;
	put_unaligned_le64(address.hi, point);
	point[sizeof(u64)] = length;
	put_unaligned_le64(address.lo, point + BW_POINT_NARROW);
	builder->wide |= address.lo != 0;
	builder->points.count++;
	return 0;
}

static int add_pending(struct bw_ipv6_builder *builder)
{
	struct bw_entry entry = { .kind = BW_IPV6, .v6 = builder->pending };
	struct bw_ip6 after = bw_ip6_next(entry.v6.last);
	int length = bw_prefix_length(&entry);

	if (!builder->started)
		return 0;
	if (add_point(builder, entry.v6.first, max(length, 0)))
		return -ENOMEM;
	return length < 0 && (after.hi || after.lo) ? add_point(builder, after, BW_POINT_GAP) : 0;
}

int bw_ipv6_add(struct bw_ipv6_builder *builder, const struct bw_range6 *range)
{
	if (bw_ip6_less(range->last, range->first) ||
	    (builder->started && !bw_ip6_less(builder->pending.last, range->first)))
		return -EINVAL;

	if (!builder->started || !bw_ip6_equal(bw_ip6_next(builder->pending.last), range->first)) {
		if (add_pending(builder))
			return -ENOMEM;
		builder->pending.first = range->first;
	}
	builder->pending.last = range->last;
	builder->started = true;
	return 0;
}

static void narrow_points(struct bw_ipv6_builder *builder)
{
	u8 *bytes = builder->bytes.data;

	for (size_t i = 0; i < builder->points.count; i++) {
		memmove(bytes + i * BW_POINT_NARROW, bytes + i * BW_POINT_WIDE, BW_POINT_NARROW);
		if (!(i % 4096))
			cond_resched();
	}
	builder->bytes.used = (size_t)builder->points.count * BW_POINT_NARROW;
}

static struct bw_ipv6_node plan_node(const struct bw_points *points, u32 first, u32 end)
{
	struct bw_ipv6_node node = { .first = first, .end = end, .bits = 1 };

	if (end - first > 1) {
		node.lowest = bw_point_address(points, first);
		node.skip = bw_shared_bits6(node.lowest, bw_point_address(points, end - 1));
		node.bits = min(fls64(end - first) - 1, 128 - node.skip);
	}
	return node;
}

static int add_node(struct bw_ipv6_builder *builder, u32 first, u32 end, unsigned int depth)
{
	struct bw_ipv6_node *room, node = plan_node(&builder->points, first, end);
	u32 count = BIT(node.bits), point = first;

	node.cells = builder->cells.used / sizeof(u32);
	room = bw_vector_append(&builder->nodes, sizeof(node));
	if (!room || !bw_vector_append(&builder->cells, (count + 1) * sizeof(u32)))
		return -ENOMEM;
	*room = node;

	for (u32 i = 0; i <= count; i++) {
		u32 cell = point;

		for (first = point; point < end; point++) {
			if (bw_node_cell(&node, bw_point_address(&builder->points, point)) != i)
				break;
			if (!(point % 4096))
				cond_resched();
		}
		if (point - first > CROWDED && depth < MAX_DEPTH) {
			cell = BW_CELL_IS_NODE | builder->nodes.used / sizeof(node);
			if (add_node(builder, first, point, depth + 1))
				return -ENOMEM;
		}
		((u32 *)builder->cells.data)[node.cells + i] = cell;
	}
	return 0;
}

static struct bw_ipv6_set *assemble(struct bw_ipv6_builder *builder)
{
	struct bw_ipv6_set *set;
	void *cells, *bytes;
	size_t size;

	if (!builder->wide)
		narrow_points(builder);
	builder->points.bytes = builder->bytes.data;
	builder->points.stride = builder->wide ? BW_POINT_WIDE : BW_POINT_NARROW;
	if (add_node(builder, 0, builder->points.count, 1))
		return NULL;

	size = sizeof(*set) + builder->nodes.used + builder->cells.used + builder->bytes.used;
	set = bw_alloc(size);
	if (!set)
		return NULL;
	cells = bw_vector_copy(&builder->nodes, set->nodes);
	bytes = bw_vector_copy(&builder->cells, cells);
	bw_vector_copy(&builder->bytes, bytes);
	set->size = size;
	set->cells = cells;
	set->points = builder->points;
	set->points.bytes = bytes;
	return set;
}

struct bw_ipv6_set *bw_ipv6_finish(struct bw_ipv6_builder *builder)
{
	struct bw_ipv6_set *set = add_pending(builder) ? NULL : assemble(builder);

	bw_ipv6_abort(builder);
	return set;
}
