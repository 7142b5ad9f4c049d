/* SPDX-License-Identifier: GPL-2.0-only */
/* Splitting lists into one file for each node. Every failure is reported here. */
#ifndef BLOOMWALL_EXTRAS_SHARD_SPLIT_H
#define BLOOMWALL_EXTRAS_SHARD_SPLIT_H

#include "extras/shard/ring.h"
#include "read/read.h"

struct bw_shard_counters {
	u64 keys, entries;
};

struct bw_split {
	struct bw_ring ring;
	struct bw_ring old;		/* may have no nodes */
	const char *directory;
	struct bw_read_options read;

	/* The results. Entries that go to every node are counted only in @everywhere. */
	u64 everywhere;
	struct bw_shard_counters total, moved;
	struct bw_shard_counters assigned[BW_MAX_NODES];
	struct bw_shard_counters *moves;		/* see bw_split_move() */
};

int bw_split(struct bw_split *split, char *const *paths, unsigned int nr_paths);
void bw_split_release(struct bw_split *split);

/**
 * bw_split_move() - find the counters of what moves from one node to another
 * @split: the results
 * @from: the index of a node in the old ring
 * @to: the index of a node in the new ring
 *
 * Return: the counters.
 */
static inline struct bw_shard_counters *bw_split_move(const struct bw_split *split,
						      unsigned int from,
						      unsigned int to)
{
	return &split->moves[from * split->ring.nr_nodes + to];
}

#endif
