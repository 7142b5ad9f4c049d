/* SPDX-License-Identifier: GPL-2.0-only */
/* How often a filter in use matches wrongly. */
#ifndef BLOOMWALL_BLOOM_RATES_H
#define BLOOMWALL_BLOOM_RATES_H

#include "core/util/entry.h"

struct bw_filter_rates {
	u64 capacity;
	double asked;		/* --approximate P */
	double per_lookup;	/* estimated, at its present fill */
	double per_request;	/* for a request that makes the most lookups */
	unsigned int lookups;	/* how many that is */
};

/* From an approximate list's FILTER. False, without a message, if that is no header we know. */
bool bw_filter_rates(const void *header, size_t len, struct bw_filter_rates *rates);

/*
 * From the namespace's FILTER_FILL: the chance that one lookup in one exact list gets past the
 * shared filter, and has to be turned down by the list itself.
 */
double bw_index_rate(const struct bloomwall_fill *fill);

#endif
