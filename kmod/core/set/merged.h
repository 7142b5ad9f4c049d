/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The union of the lists' address sets of one family, with a record of which lists each part came
 * from. The lists are assigned round-robin to 16 groups, and each position in the union has one bit
 * for each group.
 */
#ifndef BLOOMWALL_CORE_SET_MERGED_H
#define BLOOMWALL_CORE_SET_MERGED_H

#include "core/util/entry.h"

#define BW_MERGED_GROUPS 16

/* The sets are struct bw_ipv4_set or struct bw_ipv6_set. */
struct bw_merged {
	const void *all;
	void *built;		/* equal to all, or NULL if all is the set of the only list */
	enum bw_kind kind;
	u32 positions;
	u16 *groups_at;
	struct bw_slots groups[BW_MERGED_GROUPS];
};

/* merged must be all zero. The caller must destroy it even if this returns -ENOMEM. */
int bw_merged_init(struct bw_merged *merged, enum bw_kind kind, const void *const sets[]);
void bw_merged_destroy(struct bw_merged *merged);
size_t bw_merged_bytes(const struct bw_merged *merged);

/*
 * Adds the slots of every group that contributes to the position of an address. An IPv4 address is
 * passed in address.lo.
 */
void bw_merged_lists(const struct bw_merged *merged, struct bw_ip6 address, struct bw_slots *slots);

#endif
