/* SPDX-License-Identifier: GPL-2.0-only */
/* The filter of an approximate list: sections FILTER and FILTER_BITS of uapi/bloomwall.h. */
#ifndef BLOOMWALL_CORE_SET_APPROX_H
#define BLOOMWALL_CORE_SET_APPROX_H

#include "core/util/entry.h"

struct bw_approx;

/* The 64 bytes at that offset in FILTER_BITS. NULL makes the lookup in them miss. */
typedef const u8 *bw_block_fetch(void *context, u64 offset);

/* Nothing is trusted. -EINVAL, or -ENOMEM if it cannot fit, each with a sentence in *why. */
int bw_approx_begin(const u8 *header, size_t len, struct bw_approx **approx, const char **why);

/* The next bits. -EINVAL if they are too many or no multiple of 64 bytes, or -ENOMEM. */
int bw_approx_feed(struct bw_approx *approx, const u8 *bits, size_t len);

/* Whether all bits have arrived. Until then, it may only be fed or freed. */
bool bw_approx_complete(const struct bw_approx *approx);

/*
 * In place of those three: a filter whose bits stay where they are, as in a mapped file. Lookups
 * fetch each block that they read. bw_approx_bits() and bits_set are not available.
 */
int bw_approx_view(const u8 *header, size_t len, bw_block_fetch *fetch, void *context,
		   struct bw_approx **approx, const char **why);

/* NULL is ignored. */
void bw_approx_free(struct bw_approx *approx);
size_t bw_approx_bytes(const struct bw_approx *approx);

bool bw_approx_match(const struct bw_approx *approx, const struct bw_request *request,
		     struct bw_key_match *match);
bool bw_approx_has6(const struct bw_approx *approx, struct bw_ip6 address);

/* Names includes exact names. */
bool bw_approx_holds_names(const struct bw_approx *approx);
bool bw_approx_holds_urls(const struct bw_approx *approx);
bool bw_approx_holds_ipv6(const struct bw_approx *approx);

/* Adds its own to the counts. */
void bw_approx_counts(const struct bw_approx *approx, struct bloomwall_counts *counts);
void bw_approx_fill(const struct bw_approx *approx, struct bloomwall_fill *fill);

/* The two sections again. Each returns a length: for the bits, of one run, and 0 at the end. */
size_t bw_approx_header(const struct bw_approx *approx, const u8 **header);
size_t bw_approx_bits(const struct bw_approx *approx, u64 offset, const u8 **bits);

#endif
