/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Building the filter of an approximate list from a stream of entries, on any number of threads.
 * Every failure is reported here.
 *
 *	builder = bw_filter_begin(rate, capacity, nr_threads);
 *	bw_filter_add(builder, thread, &entry);		each for which bw_filter_takes()
 *	bw_filter_finish(builder);
 *	bw_filter_emit(builder, each, context);
 *	bw_filter_free(builder);
 */
#ifndef BLOOMWALL_BLOOM_BUILD_H
#define BLOOMWALL_BLOOM_BUILD_H

#include "entry/records.h"

struct bw_filter_builder;

/* The rest stays exact. */
static inline bool bw_filter_takes(const struct bw_entry *entry)
{
	return !entry->exception &&
	       (entry->kind == BW_KEY ||
		(entry->kind == BW_IPV6 && bw_ip6_equal(entry->v6.first, entry->v6.last)));
}

/*
 * With a capacity of 0 the filter is sized at the end, and until then many entries wait in a
 * temporary file, at 8 bytes each.
 */
struct bw_filter_builder *bw_filter_begin(double rate, u64 capacity, unsigned int nr_threads);

/* NULL is ignored. */
void bw_filter_free(struct bw_filter_builder *builder);

/* Threads are numbered from 0, and may add at the same time. Overfilling fails here or next. */
int bw_filter_add(struct bw_filter_builder *builder, unsigned int thread,
		  const struct bw_entry *entry);
int bw_filter_finish(struct bw_filter_builder *builder);

/*
 * Once only: FILTER, then FILTER_BITS in runs of at most 32 KiB, giving back their memory as it
 * goes. Stops at the first result of each() that is not 0, and returns that.
 */
int bw_filter_emit(struct bw_filter_builder *builder, bw_records_fn *each, void *context);

#endif
