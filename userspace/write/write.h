/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing entries for other programs to read. */
#ifndef BLOOMWALL_WRITE_H
#define BLOOMWALL_WRITE_H

#include <stdio.h>

#include "core/entry.h"

#define BW_WRITE_TARGETS "nft, ipset, hosts, dnsmasq, unbound, rpz or adblock"

/*
 * Calls take() for each entry of a minimal set, in the order of sections, and stops at the first
 * result that is not 0. A writer may walk more than once.
 */
typedef int bw_walk_fn(const void *set, int (*take)(void *context, const struct bw_entry *entry),
		       void *context);

struct bw_target;

/* Reports an unknown name, and returns NULL. */
const struct bw_target *bw_target_find(const char *name);

/*
 * Writes the set, and says on standard error what the target cannot express. Returns 0, or -1
 * after reporting. The caller flushes out and checks it for errors.
 */
int bw_write(const struct bw_target *target, FILE *out, bw_walk_fn *walk, const void *set);

#endif
