/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of IPv4 addresses, built once from ascending ranges and never changed. */
#ifndef BLOOMWALL_CORE_SET_IPV4_SET_H
#define BLOOMWALL_CORE_SET_IPV4_SET_H

#include "core/util/entry.h"

struct bw_ipv4_builder;
struct bw_ipv4_set;

/* This and bw_ipv4_finish() return NULL if there is no memory. */
struct bw_ipv4_builder *bw_ipv4_begin(void);

/*
 * Returns 0, -ENOMEM, or -EINVAL if the range is not above all earlier ones. Adjacent ranges are
 * merged.
 */
int bw_ipv4_add(struct bw_ipv4_builder *builder, const struct bw_range4 *range);

/* Both of these free the builder. bw_ipv4_abort() and bw_ipv4_free() accept NULL. */
struct bw_ipv4_set *bw_ipv4_finish(struct bw_ipv4_builder *builder);
void bw_ipv4_abort(struct bw_ipv4_builder *builder);

void bw_ipv4_free(struct bw_ipv4_set *set);
size_t bw_ipv4_bytes(const struct bw_ipv4_set *set);

/*
 * Returns the position at which the set stores an address, or -1 if it is not in the set. A higher
 * address never has a lower position, and all positions are below bw_ipv4_positions().
 */
int bw_ipv4_find(const struct bw_ipv4_set *set, u32 address);
u32 bw_ipv4_positions(const struct bw_ipv4_set *set);
u32 bw_ipv4_ranges(const struct bw_ipv4_set *set);

static inline bool bw_ipv4_has(const struct bw_ipv4_set *set, u32 address)
{
	return bw_ipv4_find(set, address) >= 0;
}

bool bw_ipv4_next(const struct bw_ipv4_set *set, u32 from, struct bw_range4 *range);

/* An iterator, which is faster than bw_ipv4_next(). To start, fill in set and zero the rest. */
struct bw_ipv4_walk {
	const struct bw_ipv4_set *set;
	u64 from;
	const u16 *item, *end;
	bool runs;
};

/*
 * Gets the next consecutive addresses, which may be only a part of a range. Returns false at the
 * end.
 */
bool bw_ipv4_step(struct bw_ipv4_walk *walk, struct bw_range4 *piece);

#endif
