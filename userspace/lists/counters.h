/* SPDX-License-Identifier: GPL-2.0-only */
/* Counting a list's entries by kind, while its sections are loaded. */
#ifndef BLOOMWALL_LISTS_COUNTERS_H
#define BLOOMWALL_LISTS_COUNTERS_H

#include "core/util/entry.h"
#include "netlink/lists.h"

/* Zero it first. An exception is counted only in exceptions. */
struct bw_counters {
	u64 ipv4_prefixes, ipv6_prefixes, names, urls;
	u64 approximate;		/* entries in a Bloom filter, of any kind */
	u64 ipv4_addresses;
	double ipv6_addresses;
	char **tlds;			/* the top-level domains that are listed whole: "zip" */
	size_t tld_count;
	u64 exceptions;

	u64 entries_read;		/* before any were merged; only bw_load() sets it */
};

/**
 * bw_counters_add() - count the entries in a run of records
 * @counters: the totals so far. Release them with bw_counters_free().
 * @run: the records
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_counters_add(struct bw_counters *counters, struct bw_records run);

void bw_counters_free(struct bw_counters *counters);

/* The number of lines that the entries have as canonical text, without the exceptions. */
static inline u64 bw_counters_entries(const struct bw_counters *counters)
{
	return counters->ipv4_prefixes + counters->ipv6_prefixes + counters->names + counters->urls +
	       counters->approximate;
}

/* The sum of the loaded and the added entries of a list. */
struct bloomwall_counts bw_list_counts(const struct bw_list_info *list);

#endif
