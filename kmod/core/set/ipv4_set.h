/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of IPv4 addresses, built once from ascending ranges and never changed. */
#ifndef BLOOMWALL_CORE_SET_IPV4_SET_H
#define BLOOMWALL_CORE_SET_IPV4_SET_H

#include "core/util/entry.h"

struct bw_ipv4_builder;
struct bw_ipv4_set;

/* NULL means no memory, here and in bw_ipv4_finish(). */
struct bw_ipv4_builder *bw_ipv4_begin(void);

/* -EINVAL unless the range lies above all earlier ones, or -ENOMEM. Adjacent ranges are joined. */
int bw_ipv4_add(struct bw_ipv4_builder *builder, const struct bw_range4 *range);

/* Both consume the builder. bw_ipv4_abort() and bw_ipv4_free() ignore NULL. */
struct bw_ipv4_set *bw_ipv4_finish(struct bw_ipv4_builder *builder);
void bw_ipv4_abort(struct bw_ipv4_builder *builder);

void bw_ipv4_free(struct bw_ipv4_set *set);
size_t bw_ipv4_bytes(const struct bw_ipv4_set *set);

/*
 * Where the set keeps an address, or -1 if it lacks it. Places never descend as addresses ascend,
 * and all lie below bw_ipv4_places().
 */
int bw_ipv4_find(const struct bw_ipv4_set *set, u32 address);
u32 bw_ipv4_places(const struct bw_ipv4_set *set);
u32 bw_ipv4_ranges(const struct bw_ipv4_set *set);

static inline bool bw_ipv4_has(const struct bw_ipv4_set *set, u32 address)
{
	return bw_ipv4_find(set, address) >= 0;
}

/* The whole range that holds from, or else the first after it. False if there is neither. */
bool bw_ipv4_next(const struct bw_ipv4_set *set, u32 from, struct bw_range4 *range);

/* A faster way through a set. To start one, name the set and zero the rest. */
struct bw_ipv4_walk {
	const struct bw_ipv4_set *set;
	u64 from;
	const u16 *item, *end;
	bool runs;
};

/* The next addresses in a row, which may be only a piece of a range. False after the last. */
bool bw_ipv4_step(struct bw_ipv4_walk *walk, struct bw_range4 *piece);

#endif
