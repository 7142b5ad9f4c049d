/* SPDX-License-Identifier: GPL-2.0-only */
/* Cutting the local ranges, gateways and resolvers out of sections as they stream past. */
#ifndef BLOOMWALL_LISTS_EXCLUDE_H
#define BLOOMWALL_LISTS_EXCLUDE_H

#include "core/util/local.h"
#include "host/host.h"

struct bw_hole {
	struct bw_range6 range;		/* IPv4 too, in the low bits */
	const char *role;		/* of a lifeline */
	bool met;
};

struct bw_exclude {
	struct bw_holes {
		struct bw_hole items[BW_LOCAL4_COUNT + BW_LOCAL6_COUNT + BLOOMWALL_MAX_SETTINGS];
		unsigned int count, next;
	} families[2];
	/* A listed name of a resolver gets an exception, since it may be listed through a parent. */
	struct bw_name_hole {
		struct bw_exact_name name;
		bool listed, excepted;
	} names[BW_MAX_RESOLVER_NAMES];
	unsigned int name_count, next_name;
	bool has_keys;
	u64 ranges_excluded;
	bool filter_changed;
	bw_records_fn *each;
	void *context;
};

/* each() gets what is left. */
void bw_exclude_init(struct bw_exclude *exclude, const struct bw_upstreams *upstreams,
		     bw_records_fn *each,
		     void *context);

/* A bw_records_fn. */
int bw_exclude_take(void *exclude, unsigned int section, const void *records, size_t len);

/**
 * bw_exclude_finish() - pass on what is still to be sent after the last section
 * @exclude: initialised or zeroed
 *
 * Return: 0, or -1 after reporting.
 */
int bw_exclude_finish(struct bw_exclude *exclude);

/* Whether an address lies outside every hole. Any thread may ask. */
bool bw_exclude_keeps6(void *exclude, struct bw_ip6 address);

/* Says which holes were met, if any. */
void bw_exclude_report(const struct bw_exclude *exclude, const char *list);

/* Names them in a list's settings, so that inverting it leaves them alone. */
void bw_upstreams_exempt(const struct bw_upstreams *upstreams, struct bw_list_settings *settings);

#endif
