/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Building the filter of an approximate list from a stream of entries, on any number of threads.
 * Every error is reported here.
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

/* Returns whether an entry can go into a filter. All other entries stay exact. */
static inline bool bw_filter_takes(const struct bw_entry *entry)
{
	return !entry->exception &&
	       (entry->kind == BW_KEY ||
		(entry->kind == BW_IPV6 && bw_ip6_equal(entry->v6.first, entry->v6.last)));
}

/**
 * bw_filter_begin() - start to build a filter
 * @rate: the false positive rate
 * @capacity: the number of entries. If it is 0, the size is chosen at the end, and until then most
 *   entries wait in a temporary file, at 8 bytes each.
 * @nr_threads: how many threads will add entries
 *
 * Return: the builder, or NULL after reporting an error.
 */
struct bw_filter_builder *bw_filter_begin(double rate, u64 capacity, unsigned int nr_threads);

/* NULL is ignored. */
void bw_filter_free(struct bw_filter_builder *builder);

/**
 * bw_filter_add() - add an entry. Several threads may call this at the same time.
 * @builder: the builder
 * @thread: the caller's number, from 0
 * @entry: an entry for which bw_filter_takes() is true
 *
 * If the capacity is exceeded, this or bw_filter_finish() fails.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_filter_add(struct bw_filter_builder *builder, unsigned int thread,
		  const struct bw_entry *entry);

/**
 * bw_filter_finish() - complete the filter, after the last entry
 * @builder: the builder
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_filter_finish(struct bw_filter_builder *builder);

/**
 * bw_filter_emit() - pass on the sections FILTER and FILTER_BITS
 * @builder: a finished builder. The bits are freed as they are sent, so call this only once.
 * @each: receives runs of at most 32 KiB. A result other than 0 stops the call.
 * @context: is passed to @each
 *
 * Return: 0, or the result that stopped it.
 */
int bw_filter_emit(struct bw_filter_builder *builder, bw_records_fn *each, void *context);

#endif
