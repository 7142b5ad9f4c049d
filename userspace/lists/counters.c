// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/key.h"
#include "entry/records.h"
#include "entry/text.h"
#include "lists/counters.h"
#include "util/util.h"

static double count_ipv6(const struct bw_range6 *range)
{
	u64 hi = range->last.hi - range->first.hi - (range->last.lo < range->first.lo);

	return hi * 0x1p64 + (range->last.lo - range->first.lo) + 1;
}

static int count_name(struct bw_counters *counters, struct bw_key key)
{
	char **tlds;

	counters->names++;
	if (!bw_key_is_tld(key))
		return 0;
	tlds = reallocarray(counters->tlds, counters->tld_count + 1, sizeof(*tlds));
	if (!tlds)
		return bw_error("out of memory");
	counters->tlds = tlds;
	tlds[counters->tld_count] = strndup((const char *)key.bytes, key.len - 1);
	return tlds[counters->tld_count++] ? 0 : bw_error("out of memory");
}

static int count_entry(struct bw_counters *counters, const struct bw_entry *entry)
{
	if (entry->exception) {
		counters->exceptions += bw_count_prefixes(entry);
	} else if (entry->kind == BW_IPV4) {
		counters->ipv4_prefixes += bw_count_prefixes(entry);
		counters->ipv4_addresses += (u64)entry->v4.last - entry->v4.first + 1;
	} else if (entry->kind == BW_IPV6) {
		counters->ipv6_prefixes += bw_count_prefixes(entry);
		counters->ipv6_addresses += count_ipv6(&entry->v6);
	} else if (bw_key_is_url(entry->key)) {
		counters->urls++;
	} else {
		return count_name(counters, entry->key);
	}
	return 0;
}

int bw_counters_add(struct bw_counters *counters, struct bw_records run)
{
	struct bloomwall_filter filter = {};
	struct bw_entry entry;
	int result = 0;

	if (run.section < BLOOMWALL_SECTION_FILTER) {
		while (!result && (result = bw_records_next(&run, &entry)) > 0)
			result = count_entry(counters, &entry);
	} else if (run.section == BLOOMWALL_SECTION_FILTER) {
		memcpy(&filter, run.bytes, min(run.len, sizeof(filter)));
		counters->approximate = le64toh(filter.names) + le64toh(filter.urls) +
					le64toh(filter.ipv6_addresses);
		counters->ipv6_addresses += le64toh(filter.ipv6_addresses);
	}
	return result;
}

void bw_counters_free(struct bw_counters *counters)
{
	for (size_t i = 0; i < counters->tld_count; i++)
		free(counters->tlds[i]);
	free(counters->tlds);
}

struct bloomwall_counts bw_list_counts(const struct bw_list_info *list)
{
	return (struct bloomwall_counts){
		.ipv4_addresses = list->loaded.ipv4_addresses + list->added.ipv4_addresses,
		.ipv6_prefixes = list->loaded.ipv6_prefixes + list->added.ipv6_prefixes,
		.names = list->loaded.names + list->added.names,
		.urls = list->loaded.urls + list->added.urls,
		.exceptions = list->loaded.exceptions + list->added.exceptions,
	};
}
