/* SPDX-License-Identifier: GPL-2.0-only */
/* The filter of an approximate list: sections FILTER and FILTER_BITS of uapi/bloomwall.h. */
#ifndef BLOOMWALL_CORE_SET_APPROX_H
#define BLOOMWALL_CORE_SET_APPROX_H

#include "core/util/entry.h"

struct bw_approx;

/* Returns the 64 bytes at that offset in FILTER_BITS. If it returns NULL, the lookup misses. */
typedef const u8 *bw_block_fetch(void *context, u64 offset);

/*
 * Starts a filter from an untrusted header. Returns 0, -EINVAL, or -ENOMEM if the filter cannot fit
 * in memory. After an error, *why is the message.
 */
int bw_approx_begin(const u8 *header, size_t len, struct bw_approx **approx, const char **why);

/*
 * Appends bits. Returns 0, -ENOMEM, or -EINVAL if there are too many or len is not a multiple of
 * 64.
 */
int bw_approx_feed(struct bw_approx *approx, const u8 *bits, size_t len);

/* Returns true once all bits were received. Until then, the filter may only be fed or freed. */
bool bw_approx_complete(const struct bw_approx *approx);

int bw_approx_view(const u8 *header, size_t len, bw_block_fetch *fetch, void *context,
		   struct bw_approx **approx, const char **why);

void bw_approx_free(struct bw_approx *approx);
size_t bw_approx_bytes(const struct bw_approx *approx);

bool bw_approx_match(const struct bw_approx *approx, const struct bw_request *request,
		     struct bw_key_match *match);
bool bw_approx_has6(const struct bw_approx *approx, struct bw_ip6 address);

bool bw_approx_holds_names(const struct bw_approx *approx);
bool bw_approx_holds_urls(const struct bw_approx *approx);
bool bw_approx_holds_ipv6(const struct bw_approx *approx);

/* Adds the numbers of entries in the filter to counts. */
void bw_approx_counts(const struct bw_approx *approx, struct bloomwall_counts *counts);
void bw_approx_fill(const struct bw_approx *approx, struct bloomwall_fill *fill);

size_t bw_approx_header(const struct bw_approx *approx, const u8 **header);
size_t bw_approx_bits(const struct bw_approx *approx, u64 offset, const u8 **bits);

#endif
