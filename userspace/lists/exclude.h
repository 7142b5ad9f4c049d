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

struct bw_cut {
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
	u64 ranges_cut;
	bool filter_cut;
	bw_records_fn *each;
	void *context;
};

/* each() gets what is left. */
void bw_cut_init(struct bw_cut *cut, const struct bw_lifelines *lifelines, bw_records_fn *each,
		 void *context);

/* A bw_records_fn. */
int bw_cut_take(void *cut, unsigned int section, const void *records, size_t len);

/**
 * bw_cut_finish() - pass on what is still to be sent after the last section
 * @cut: initialised or zeroed
 *
 * Return: 0, or -1 after reporting.
 */
int bw_cut_finish(struct bw_cut *cut);

/* Whether an address lies outside every hole. Any thread may ask. */
bool bw_cut_keeps6(void *cut, struct bw_ip6 address);

/* Says which holes were met, if any. */
void bw_cut_report(const struct bw_cut *cut, const char *list);

#endif
