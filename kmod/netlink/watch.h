/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends matches to the sockets that asked for them. */
#ifndef BLOOMWALL_NETLINK_WATCH_H
#define BLOOMWALL_NETLINK_WATCH_H

#include <net/genetlink.h>

#include "lists/namespace.h"

void bw_watch_init(struct bw_watch *watch);
void bw_watch_destroy(struct bw_watch *watch);

int bw_watch_subscribe(struct bw_net *bw, struct sk_buff *skb, struct genl_info *info);

/* Forgets the sockets that have been closed. */
void bw_watch_prune(struct bw_watch *watch);

#endif
