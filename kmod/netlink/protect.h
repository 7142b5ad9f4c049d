/* SPDX-License-Identifier: GPL-2.0-only */
/* Refuses a change that would block the connection over which it is being made. */
#ifndef BLOOMWALL_NETLINK_PROTECT_H
#define BLOOMWALL_NETLINK_PROTECT_H

#include <net/genetlink.h>

struct bw_snapshot;

/* Returns -EDEADLK if the new snapshot blocks a PROTECT connection that the old one allows. */
int bw_protect(const struct bw_snapshot *old, const struct bw_snapshot *new,
	       struct genl_info *info);

#endif
