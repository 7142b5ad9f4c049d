/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The commands that read lists back. No lock is held between messages, so a slow reader blocks
 * nothing. Dumps may use the memory reserve, so lists can be shown and saved even when they have
 * filled all other memory.
 */
#ifndef BLOOMWALL_NETLINK_DUMP_H
#define BLOOMWALL_NETLINK_DUMP_H

#include <net/genetlink.h>

#include "lists/namespace.h"

/* name may be NULL. */
int bw_dump_start(struct bw_net *bw, struct netlink_callback *cb, u8 command, const char *name,
		  struct netlink_ext_ack *extack);
int bw_dump_next(struct sk_buff *skb, struct netlink_callback *cb);
int bw_dump_done(struct netlink_callback *cb);

#endif
