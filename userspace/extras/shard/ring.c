// SPDX-License-Identifier: GPL-2.0-only
/*
 * A node has 160 points for each unit of weight. Each is the CRC-32 of its host, a zero byte, its
 * port, and the point before as four little-endian bytes, starting from 0. A key belongs to the
 * first point at or after its own CRC-32. Of equal points nginx keeps the earlier node's.
 */
#include <zlib.h>

#include "entry/parts.h"
#include "extras/shard/ring.h"
#include "util/memory.h"
#include "util/util.h"

#define POINTS_PER_WEIGHT 160
#define MAX_TOTAL_WEIGHT 100000

static bool is_host(struct bw_span host)
{
	static const char in_name[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_";
	struct bw_entry address;

	if (bw_span_eat(&host, "["))
		return bw_span_chop(&host, "]") && bw_span_has(host, ':') &&
		       bw_parse_address(host, &address);
	return host.len && bw_span_within(host, in_name) == host.len;
}

static bool is_number(const char *text, u64 most, u64 *number)
{
	return bw_span_number(bw_string_span(text), number) && *number && *number <= most;
}

/**
 * bw_ring_add() - add a node
 * @ring: the ring
 * @text: HOST:PORT[=WEIGHT]; the "=" is overwritten, and the ring keeps a pointer to the text
 *
 * Return: 0, or -1 after reporting.
 */
int bw_ring_add(struct bw_ring *ring, char *text)
{
	char *weight = text, *name = strsep(&weight, "="), *colon = strrchr(name, ':');
	struct bw_ring_node node = { .name = name, .weight = 1 };
	u64 port;

	if (!colon || !is_host((struct bw_span){ name, colon - name }) ||
	    !is_number(colon + 1, U16_MAX, &port))
		return bw_error("a node is HOST:PORT[=WEIGHT], such as 192.0.2.1:8053=63 or [2001:db8::1]:8053, not \"%s\"",
				name);
	if (weight && !is_number(weight, U64_MAX, &node.weight))
		return bw_error("the weight of %s must be a whole number of 1 or more, not \"%s\"",
				name, weight);
	if (node.weight > MAX_TOTAL_WEIGHT - ring->weight)
		return bw_error("the weights add up to more than %s; use smaller weights: 63 for each node gives an even ring",
				bw_count_text(MAX_TOTAL_WEIGHT).text);
	if (ring->nr_nodes == BW_MAX_NODES)
		return bw_error("there are more than %s nodes; use fewer nodes",
				bw_count_text(BW_MAX_NODES).text);
	for (unsigned int i = 0; i < ring->nr_nodes; i++)
		if (!strcmp(ring->nodes[i].name, name))
			return bw_error("the node %s is named twice; name it once, and use HOST:PORT=WEIGHT to give it more entries",
					name);
	ring->nodes[ring->nr_nodes++] = node;
	ring->weight += node.weight;
	return 0;
}

static void add_points(struct bw_ring *ring, unsigned int number)
{
	const struct bw_ring_node *node = &ring->nodes[number];
	const char *port = strrchr(node->name, ':') + 1;
	u32 base = crc32(0, (const u8 *)node->name, port - 1 - node->name), point = 0;
	u8 before[4];

	base = crc32(crc32(base, (const u8 *)"", 1), (const u8 *)port, strlen(port));
	for (u64 i = 0; i < node->weight * POINTS_PER_WEIGHT; i++) {
		put_unaligned_le32(point, before);
		point = crc32(base, before, sizeof(before));
		ring->points[ring->nr_points++] = (u64)point << 32 | number;
	}
}

static int ascending(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

/**
 * bw_ring_close() - compute the points of a ring, after its last node was added
 * @ring: the ring
 *
 * Return: 0, or -1 after reporting.
 */
int bw_ring_close(struct bw_ring *ring)
{
	u32 before;

	ring->points = bw_memory_new(ring->weight * POINTS_PER_WEIGHT * sizeof(*ring->points));
	if (!ring->points)
		return -1;
	for (unsigned int i = 0; i < ring->nr_nodes; i++)
		add_points(ring, i);
	qsort(ring->points, ring->nr_points, sizeof(*ring->points), ascending);

	before = ring->points[ring->nr_points - 1] >> 32;
	for (size_t i = 0; i < ring->nr_points; i++) {
		u32 point = ring->points[i] >> 32;

		ring->nodes[(u32)ring->points[i]].share += (point - before) / 0x1p32;
		before = point;
	}
	return 0;
}

/**
 * bw_ring_find() - find the node of a shard key
 * @ring: after bw_ring_close()
 * @key: the key
 *
 * Return: the index of the node.
 */
unsigned int bw_ring_find(const struct bw_ring *ring, const struct bw_shard_key *key)
{
	u64 wanted = (u64)crc32(0, (const u8 *)key->text, strlen(key->text)) << 32;
	size_t low = 0, high = ring->nr_points;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ring->points[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return (u32)ring->points[low < ring->nr_points ? low : 0];
}

/**
 * bw_ring_release() - free the points of a ring
 * @ring: the ring
 */
void bw_ring_release(struct bw_ring *ring)
{
	free(ring->points);
}
