/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a set for other programs to read. */
#ifndef BLOOMWALL_WRITE_H
#define BLOOMWALL_WRITE_H

#include <stdio.h>

#include "set/set.h"

#define BW_WRITE_TARGETS "nft, ipset, hosts, dnsmasq, unbound, rpz or adblock"

struct bw_target;

/* Reports an unknown name, and returns NULL. */
const struct bw_target *bw_target_find(const char *name);

/*
 * Writes the set, and says on standard error what the target cannot express. Returns 0, or -1
 * after reporting. The caller flushes out and checks it for errors.
 */
int bw_write(const struct bw_target *target, FILE *out, struct bw_set *set);

#endif
