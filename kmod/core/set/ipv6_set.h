/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of IPv6 addresses, built once from ascending ranges and never changed. */
#ifndef BLOOMWALL_CORE_SET_IPV6_SET_H
#define BLOOMWALL_CORE_SET_IPV6_SET_H

#include "core/util/entry.h"

struct bw_ipv6_builder;
struct bw_ipv6_set;

/* This and bw_ipv6_finish() return NULL if there is no memory. */
struct bw_ipv6_builder *bw_ipv6_begin(void);

/*
 * Returns 0, -ENOMEM, or -EINVAL if the range is not above all earlier ones. Adjacent ranges are
 * merged.
 */
int bw_ipv6_add(struct bw_ipv6_builder *builder, const struct bw_range6 *range);

/* Both of these free the builder. bw_ipv6_abort() and bw_ipv6_free() accept NULL. */
struct bw_ipv6_set *bw_ipv6_finish(struct bw_ipv6_builder *builder);
void bw_ipv6_abort(struct bw_ipv6_builder *builder);

void bw_ipv6_free(struct bw_ipv6_set *set);
size_t bw_ipv6_bytes(const struct bw_ipv6_set *set);

/*
 * Returns the position of the range that contains an address, or -1 if there is none. All positions
 * are below bw_ipv6_positions().
 */
int bw_ipv6_find(const struct bw_ipv6_set *set, struct bw_ip6 address);
u32 bw_ipv6_positions(const struct bw_ipv6_set *set);

static inline bool bw_ipv6_has(const struct bw_ipv6_set *set, struct bw_ip6 address)
{
	return bw_ipv6_find(set, address) >= 0;
}

bool bw_ipv6_next(const struct bw_ipv6_set *set, struct bw_ip6 from, struct bw_range6 *range);

/* An iterator, which is faster than bw_ipv6_next(). To start, fill in set and zero the rest. */
struct bw_ipv6_walk {
	const struct bw_ipv6_set *set;
	u32 position;
};

/* Gets the next range. Returns false at the end. */
bool bw_ipv6_step(struct bw_ipv6_walk *walk, struct bw_range6 *range);

#endif
