/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The union of the lists' address sets of one family, and which lists each part came from. Lists
 * are dealt in turn into 16 groups, and each place of the union has one bit for each group.
 */
#ifndef BLOOMWALL_CORE_SET_MERGED_H
#define BLOOMWALL_CORE_SET_MERGED_H

#include "core/util/entry.h"

#define BW_MERGED_GROUPS 16

/* The sets are struct bw_ipv4_set or struct bw_ipv6_set. */
struct bw_merged {
	const void *all;
	void *built;		/* the same, or NULL if all is the set of the only list */
	enum bw_kind kind;
	u32 places;
	u16 *groups_at;
	struct bw_slots groups[BW_MERGED_GROUPS];
};

/* merged starts as zeros. Destroy it even after -ENOMEM. */
int bw_merged_init(struct bw_merged *merged, enum bw_kind kind, const void *const sets[]);
void bw_merged_destroy(struct bw_merged *merged);
size_t bw_merged_bytes(const struct bw_merged *merged);

/* Adds the slots of every group that has a part in the place of an address. IPv4 is in lo. */
void bw_merged_lists(const struct bw_merged *merged, struct bw_ip6 address, struct bw_slots *slots);

#endif
