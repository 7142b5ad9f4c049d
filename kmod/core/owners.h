/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Which lists the addresses at each place of a merged set came from. Lists are dealt in turn into
 * 16 teams, and a place has one bit for each team, so up to 16 lists are told apart.
 */
#ifndef BLOOMWALL_CORE_OWNERS_H
#define BLOOMWALL_CORE_OWNERS_H

#include "core/entry.h"

#define BW_TEAMS 16

/* All zeros is an empty one. A single list needs no places. */
struct bw_owners {
	unsigned int lists;
	u32 places;
	u16 *teams_at;
	struct bw_slots teams[BW_TEAMS];
};

/* Lists are numbered from 0, in the order in which they join. */
static inline void bw_owners_join(struct bw_owners *owners, unsigned int slot)
{
	bw_slots_add(&owners->teams[owners->lists++ % BW_TEAMS], slot);
}

int bw_owners_make_places(struct bw_owners *owners, u32 places);
void bw_owners_mark(struct bw_owners *owners, unsigned int list, u32 first, u32 last);
void bw_owners_destroy(struct bw_owners *owners);
size_t bw_owners_bytes(const struct bw_owners *owners);

/* Adds the slots of every team at a place, which is ignored if there is a single list. */
void bw_owners_at(const struct bw_owners *owners, int place, struct bw_slots *slots);

#endif
