/* SPDX-License-Identifier: GPL-2.0-only */
/* The GET command. */
#ifndef BLOOMWALL_NETLINK_STATS_H
#define BLOOMWALL_NETLINK_STATS_H

#include "netlink/dump_state.h"

/* Queues the messages for one list, or for all of them if only is NULL. */
int bw_dump_stats(struct bw_dump *dump, struct bw_net *bw, const struct bw_list *only);

#endif
