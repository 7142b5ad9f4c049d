/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets up and tears down the state of each network namespace. */
#ifndef BLOOMWALL_NET_H
#define BLOOMWALL_NET_H

int bw_net_init(void);
void bw_net_exit(void);

#endif
