/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From the text of a URL to its key, by Google Safe Browsing's rules. Lists and packets both go
 * through here, so they cannot disagree. Time is linear, and text never overlaps the result.
 */
#ifndef BLOOMWALL_CORE_UTIL_CANON_H
#define BLOOMWALL_CORE_UTIL_CANON_H

#include "core/util/entry.h"

#define BW_LABEL_MAX 63

/* The longest name, its last dot, and the label "%." that stands for labels that did not fit. */
#define BW_HOST_ROOM (BLOOMWALL_MAX_NAME + 3)

/*
 * "user@WWW.Host.example.:8080" gives "example.host.www.", and "0xc0.0.513" gives "[192.0.2.1].".
 * to has BW_HOST_ROOM bytes. Returns the length, or 0 if the text holds no host.
 */
u32 bw_canon_host(const u8 *text, size_t len, u8 *to);

/*
 * "/a//b/../%63?q#top" gives "<PATH>a<PATH>c<QUERY>q", and "" gives "<PATH>". Returns the length,
 * which is at least 1, as room must be. What does not fit is left out: the query whole, and the
 * path from some <PATH> on, so that the rest is judged as a prefix. Nothing that an entry could
 * match is lost if room is above len and BLOOMWALL_MAX_KEY. *cut, unless NULL, tells.
 */
u32 bw_canon_tail(const u8 *text, size_t len, u8 *to, u32 room, bool *cut);

/* The length of a leading "scheme://", or 0. */
size_t bw_canon_scheme(const u8 *text, size_t len);

/* The length of the user, host and port that text starts with. */
size_t bw_canon_authority(const u8 *text, size_t len);

/*
 * Both, for a whole URL with or without a scheme. room is more than BW_HOST_ROOM. The request's
 * host_len is 0 if there is no host.
 */
struct bw_request bw_canon_url(const u8 *text, size_t len, u8 *to, u32 room, bool *cut);

#endif
