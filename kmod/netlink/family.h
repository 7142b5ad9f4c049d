/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family of uapi/bloomwall.h: its policies, and its dispatcher. */
#ifndef BLOOMWALL_NETLINK_FAMILY_H
#define BLOOMWALL_NETLINK_FAMILY_H

int bw_netlink_init(void);
void bw_netlink_exit(void);

#endif
