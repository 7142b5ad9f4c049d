/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Two bits for each IPv4 address, which count to three: never, once, twice, more. All of them take
 * 1 GiB. A /16 gets its 16 KiB only once it has come so often that sorting would take more, and
 * only while the memory bound allows. Whatever is not counted here is left to a sorter.
 */
#ifndef BLOOMWALL_EXTRAS_COUNT_DENSE_H
#define BLOOMWALL_EXTRAS_COUNT_DENSE_H

#include "core/util/shim.h"

#define BW_DENSE_MORE 3

struct bw_dense {
	u8 *counters;			/* address space for all, or NULL until any is needed */
	bool full;
	u16 arrivals[1 << 16];		/* in each /16, until it has counters */
};

void bw_dense_release(struct bw_dense *dense);

static inline void bw_dense_prefetch(const struct bw_dense *dense, u32 address)
{
	if (dense->counters)
		prefetch(dense->counters + address / 4);
}

enum bw_dense_result {
	BW_DENSE_COUNTED,
	BW_DENSE_SATURATED,
	BW_DENSE_SPARSE,
};

/* Returns one of those, or -1. */
int bw_dense_add(struct bw_dense *dense, u32 address);

/* Moves *address on to the first that has a count, and returns that. Past the last, 0. */
unsigned int bw_dense_find(const struct bw_dense *dense, u64 *address);

#endif
