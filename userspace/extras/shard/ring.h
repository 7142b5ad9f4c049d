/* SPDX-License-Identifier: GPL-2.0-only */
/* The ring that nginx builds for "hash $key consistent". Every failure is reported here. */
#ifndef BLOOMWALL_EXTRAS_SHARD_RING_H
#define BLOOMWALL_EXTRAS_SHARD_RING_H

#include "extras/shard/key.h"

/* Each node has an open file, and the usual limit for a process is 1,024. */
#define BW_MAX_NODES 1000

struct bw_ring_node {
	const char *name;
	u64 weight;
	double share;		/* of the ring */
};

/* All zero has no nodes. */
struct bw_ring {
	struct bw_ring_node nodes[BW_MAX_NODES];
	unsigned int nr_nodes;
	u64 weight;
	u64 *points;		/* ascending: a hash in the high half, and a node in the low */
	size_t nr_points;
};

int bw_ring_add(struct bw_ring *ring, char *text);
int bw_ring_close(struct bw_ring *ring);
unsigned int bw_ring_find(const struct bw_ring *ring, const struct bw_shard_key *key);

void bw_ring_release(struct bw_ring *ring);

#endif
