/* SPDX-License-Identifier: GPL-2.0-only */
/* Allowing a download that a list would block. */
#ifndef BLOOMWALL_LISTS_ACCESS_H
#define BLOOMWALL_LISTS_ACCESS_H

#include "stream/fetch.h"

/* For bw_fetch_set_hooks(), in the commands that load lists. */
extern const struct bw_fetch_hooks bw_access_hooks;

#endif
