/* SPDX-License-Identifier: GPL-2.0-only */
/* How often each entry occurs, exactly and within the memory bound. */
#ifndef BLOOMWALL_EXTRAS_COUNT_HISTOGRAM_H
#define BLOOMWALL_EXTRAS_COUNT_HISTOGRAM_H

#include "core/util/entry.h"

struct bw_histogram;

struct bw_histogram *bw_histogram_new(u64 most);
void bw_histogram_free(struct bw_histogram *histogram);
int bw_histogram_add(struct bw_histogram *histogram, const struct bw_entry *entry);

typedef int bw_counted_fn(void *context, const struct bw_entry *entry, u64 count);
int bw_histogram_walk(struct bw_histogram *histogram, bw_counted_fn *take, void *context);

struct bw_selection {
	u64 least, most;	/* counts; least is at least 1 */
	u64 limit;		/* entries; U64_MAX for all */
};

int bw_histogram_rank(struct bw_histogram *histogram, const struct bw_selection *selection,
		      bw_counted_fn *take, void *context);

#endif
