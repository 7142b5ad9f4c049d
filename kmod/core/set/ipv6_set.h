/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of IPv6 addresses, built once from ascending ranges and never changed. */
#ifndef BLOOMWALL_CORE_SET_IPV6_SET_H
#define BLOOMWALL_CORE_SET_IPV6_SET_H

#include "core/util/entry.h"

struct bw_ipv6_builder;
struct bw_ipv6_set;

/* NULL means no memory, here and in bw_ipv6_finish(). */
struct bw_ipv6_builder *bw_ipv6_begin(void);

/* -EINVAL unless the range lies above all earlier ones, or -ENOMEM. Adjacent ranges are joined. */
int bw_ipv6_add(struct bw_ipv6_builder *builder, const struct bw_range6 *range);

/* Both consume the builder. bw_ipv6_abort() and bw_ipv6_free() ignore NULL. */
struct bw_ipv6_set *bw_ipv6_finish(struct bw_ipv6_builder *builder);
void bw_ipv6_abort(struct bw_ipv6_builder *builder);

void bw_ipv6_free(struct bw_ipv6_set *set);
size_t bw_ipv6_bytes(const struct bw_ipv6_set *set);

/* Where the set keeps the range that holds an address, below bw_ipv6_places(), or else -1. */
int bw_ipv6_find(const struct bw_ipv6_set *set, struct bw_ip6 address);
u32 bw_ipv6_places(const struct bw_ipv6_set *set);

static inline bool bw_ipv6_has(const struct bw_ipv6_set *set, struct bw_ip6 address)
{
	return bw_ipv6_find(set, address) >= 0;
}

/* The whole range that holds from, or else the first after it. False if there is neither. */
bool bw_ipv6_next(const struct bw_ipv6_set *set, struct bw_ip6 from, struct bw_range6 *range);

/* A faster way through a set. To start one, name the set and zero the rest. */
struct bw_ipv6_walk {
	const struct bw_ipv6_set *set;
	u32 place;
};

/* The next range. False after the last. */
bool bw_ipv6_step(struct bw_ipv6_walk *walk, struct bw_range6 *range);

#endif
