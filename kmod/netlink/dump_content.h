/* SPDX-License-Identifier: GPL-2.0-only */
/* The DUMP command, which sends what was loaded into a list. */
#ifndef BLOOMWALL_NETLINK_DUMP_CONTENT_H
#define BLOOMWALL_NETLINK_DUMP_CONTENT_H

#include "netlink/dump_state.h"

/* Puts the next SECTION and RECORDS. Returns false at the end. */
bool bw_dump_content(struct bw_dump *dump, struct sk_buff *skb);

#endif
