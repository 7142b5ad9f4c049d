/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Converts the text of a URL to its key, by Google Safe Browsing's rules. Lists and packets both
 * use this code, so they cannot disagree. The time is linear. The input must not overlap the
 * output.
 */
#ifndef BLOOMWALL_CORE_UTIL_CANON_H
#define BLOOMWALL_CORE_UTIL_CANON_H

#include "core/util/entry.h"

#define BW_LABEL_MAX 63

/* The longest name, its last dot, and the label "%." that stands for labels that did not fit. */
#define BW_HOST_ROOM (BLOOMWALL_MAX_NAME + 3)

u32 bw_canon_host(const u8 *text, size_t len, u8 *to);

u32 bw_canon_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated);

size_t bw_canon_scheme(const u8 *text, size_t len);

size_t bw_canon_authority(const u8 *text, size_t len);

struct bw_request bw_canon_url(const u8 *text, size_t len, u8 *to, u32 room, bool *truncated);

#endif
