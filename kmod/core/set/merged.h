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
	u32 shared_groups;	/* a bit for each group that has more than one list */
	u8 first_slot[BW_MERGED_GROUPS];
	struct bw_slots groups[BW_MERGED_GROUPS];
};

/* merged must be all zero. The caller must destroy it even if this returns -ENOMEM. */
int bw_merged_init(struct bw_merged *merged, enum bw_kind kind, const void *const sets[]);
void bw_merged_destroy(struct bw_merged *merged);
size_t bw_merged_bytes(const struct bw_merged *merged);

void bw_merged_lists(const struct bw_merged *merged, u32 groups, struct bw_slots *slots);

/**
 * bw_merged_groups() - find the groups of lists that may contain an address
 * @merged: the union
 * @position: the address's position in merged->all, or -1 if it is not there
 *
 * Return: a bit for each group. At least one list of those groups contains the address.
 */
static inline u32 bw_merged_groups(const struct bw_merged *merged, int position)
{
	if (position < 0)
		return 0;
	return merged->groups_at ? merged->groups_at[position] : 1;
}

/**
 * bw_merged_is_certain() - test whether some groups are just one list
 * @merged: the union
 * @groups: the result of bw_merged_groups()
 *
 * Return: true if they are. That list is then certain to contain the address.
 */
static inline bool bw_merged_is_certain(const struct bw_merged *merged, u32 groups)
{
	return groups && !(groups & ((groups - 1) | merged->shared_groups));
}

#endif
