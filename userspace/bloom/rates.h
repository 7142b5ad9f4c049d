/* SPDX-License-Identifier: GPL-2.0-only */
/* The false positive rate of a filter that is in use. */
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

/**
 * bw_filter_rates() - estimate the false positive rates of an approximate list
 * @header: the list's FILTER section
 * @len: its size
 * @rates: receives the result
 *
 * Return: false, with no message, if the header has an unknown layout.
 */
bool bw_filter_rates(const void *header, size_t len, struct bw_filter_rates *rates);

/**
 * bw_index_rate() - estimate the false positive rate of a namespace's shared filter
 * @fill: the namespace's FILTER_FILL
 *
 * Return: the probability that one lookup in one exact list passes the shared filter, so that the
 * list itself must reject it.
 */
double bw_index_rate(const struct bloomwall_fill *fill);

#endif
