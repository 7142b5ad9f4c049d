// SPDX-License-Identifier: GPL-2.0-only
#include "core/mem.h"
#include "core/owners.h"

static size_t table_size(const struct bw_owners *owners)
{
	return owners->places * sizeof(*owners->teams_at);
}

int bw_owners_make_places(struct bw_owners *owners, u32 places)
{
	owners->places = max(places, 1U);
	owners->teams_at = bw_alloc(table_size(owners));
	return owners->teams_at ? 0 : -ENOMEM;
}

void bw_owners_mark(struct bw_owners *owners, unsigned int list, u32 first, u32 last)
{
	for (u32 place = first; place <= last; place++)
		owners->teams_at[place] |= BIT(list % BW_TEAMS);
}

void bw_owners_destroy(struct bw_owners *owners)
{
	bw_free(owners->teams_at, table_size(owners));
}

size_t bw_owners_bytes(const struct bw_owners *owners)
{
	return owners->teams_at ? bw_footprint(table_size(owners)) : 0;
}

void bw_owners_at(const struct bw_owners *owners, int place, struct bw_slots *slots)
{
	u32 teams = 1;

	if (owners->teams_at)
		teams = place < 0 ? 0 : owners->teams_at[place];
	for (; teams; teams &= teams - 1)
		for (unsigned int i = 0; i < ARRAY_SIZE(slots->words); i++)
			slots->words[i] |= owners->teams[__ffs64(teams)].words[i];
}
