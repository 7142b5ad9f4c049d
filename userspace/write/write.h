/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing a set for other programs to read. */
#ifndef BLOOMWALL_WRITE_H
#define BLOOMWALL_WRITE_H

#include <stdio.h>

#include "set/set.h"

#define BW_WRITE_TARGETS "nft, ipset, hosts, dnsmasq, unbound, rpz or adblock"

struct bw_target;

const struct bw_target *bw_target_find(const char *name);
int bw_write(const struct bw_target *target, FILE *out, struct bw_set *set);

#endif
