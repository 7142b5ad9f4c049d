/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A two-bit counter for each IPv4 address: seen never, once, twice, or more often. All counters
 * together take 1 GiB.
 *
 * A /16 gets its 16 KiB of counters only after so many of its addresses were seen that sorting them
 * would take more memory, and only within the memory bound. The caller passes whatever is not
 * counted here to a sorter.
 */
#ifndef BLOOMWALL_EXTRAS_COUNT_DENSE_H
#define BLOOMWALL_EXTRAS_COUNT_DENSE_H

#include "core/util/shim.h"

#define BW_DENSE_MORE 3

struct bw_dense {
	u8 *counters;			/* address space for all, or NULL until any is needed */
	bool full;
	u16 arrivals[1 << 16];		/* addresses seen in each /16, until it has counters */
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

int bw_dense_add(struct bw_dense *dense, u32 address);
unsigned int bw_dense_find(const struct bw_dense *dense, u64 *address);

#endif
