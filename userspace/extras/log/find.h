/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding addresses in free text, but not the times, versions and names that resemble them. */
#ifndef BLOOMWALL_EXTRAS_LOG_FIND_H
#define BLOOMWALL_EXTRAS_LOG_FIND_H

#include "core/util/entry.h"

/* This many bytes can be read on either side of the text. The nearest of them is no part of a word. */
#define BW_FIND_MARGIN 32

/*
 * Finds the first address from *text to end, and moves *text past it. An IPv4 address that is
 * mapped into IPv6 is found as IPv4.
 */
bool bw_find_address(const char **text, const char *end, struct bw_entry *address);

#endif
