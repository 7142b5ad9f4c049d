/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of IPv4 addresses, built once from ascending ranges and never changed. */
#ifndef BLOOMWALL_CORE_IPV4_SET_H
#define BLOOMWALL_CORE_IPV4_SET_H

#include "core/entry.h"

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

bool bw_ipv4_has(const struct bw_ipv4_set *set, u32 address);

/* The whole range that holds from, or else the first after it. False if there is neither. */
bool bw_ipv4_next(const struct bw_ipv4_set *set, u32 from, struct bw_range4 *range);

#endif
