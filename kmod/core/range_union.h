/* SPDX-License-Identifier: GPL-2.0-only */
/* The union of several ascending streams of ranges. IPv4 travels in the lower halves. */
#ifndef BLOOMWALL_CORE_RANGE_UNION_H
#define BLOOMWALL_CORE_RANGE_UNION_H

#include "core/entry.h"

struct bw_range_union {
	void *streams;		/* an array */
	size_t stream_size;
	unsigned int count;
	bool (*step)(void *stream, struct bw_range6 *range);

	/* Is given ranges that ascend and do not overlap, though they may touch. */
	int (*add)(void *builder, const struct bw_range6 *range);
	void *builder;
};

/* Returns 0, -ENOMEM or the first error of add. */
int bw_range_union(const struct bw_range_union *job);

#endif
