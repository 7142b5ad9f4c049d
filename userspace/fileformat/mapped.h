/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lookups in a compiled file where it lies, however large. Each block is verified when it is first
 * touched. Any number of threads may look up at once.
 */
#ifndef BLOOMWALL_FILEFORMAT_MAPPED_H
#define BLOOMWALL_FILEFORMAT_MAPPED_H

#include "core/set/content.h"

struct bw_mapped;

/* path must outlive the result. */
struct bw_mapped *bw_mapped_open(const char *path);

/* NULL is ignored. */
void bw_mapped_close(struct bw_mapped *file);

/* The enum bw_cover that bw_content_lookup() would give, or -1 on meeting damage. */
int bw_mapped_lookup(const struct bw_mapped *file, const struct bw_item *item,
		     union bw_found *found);

#endif
