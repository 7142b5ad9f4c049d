/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding addresses in free text, but not the times, versions and names that resemble them. */
#ifndef BLOOMWALL_EXTRAS_LOG_FIND_H
#define BLOOMWALL_EXTRAS_LOG_FIND_H

#include "core/util/entry.h"

/*
 * This many bytes must be readable before and after the text. The bytes right next to the text must
 * not continue a word.
 */
#define BW_FIND_MARGIN 32

bool bw_find_address(const char **text, const char *end, struct bw_entry *address);

#endif
