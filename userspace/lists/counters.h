/* SPDX-License-Identifier: GPL-2.0-only */
/* What a list's content amounts to, taken from its sections as they stream past. */
#ifndef BLOOMWALL_LISTS_COUNTERS_H
#define BLOOMWALL_LISTS_COUNTERS_H

#include "core/util/entry.h"
#include "netlink/lists.h"

/* Starts zeroed. Exceptions count in no member but their own. */
struct bw_counters {
	u64 ipv4_prefixes, ipv6_prefixes, names, urls;
	u64 approximate;		/* keys in a filter, which cannot be told apart */
	u64 ipv4_addresses;
	double ipv6_addresses;
	char **tlds;			/* the top-level domains that are listed whole: "zip" */
	size_t tld_count;
	u64 exceptions;

	u64 entries_read;		/* by bw_load(), before any were joined; otherwise 0 */
};

/* A bw_records_fn whose context is a census, so bw_dump_loaded() takes that of a loaded list. */
int bw_counters_add(void *counters, unsigned int section, const void *records, size_t len);
void bw_counters_free(struct bw_counters *counters);

/* Lines of canonical text, without the exceptions. */
static inline u64 bw_counters_entries(const struct bw_counters *counters)
{
	return counters->ipv4_prefixes + counters->ipv6_prefixes + counters->names + counters->urls +
	       counters->approximate;
}

/* What was loaded and what was added, together. */
struct bloomwall_counts bw_list_counts(const struct bw_list_info *list);

#endif
