/* SPDX-License-Identifier: GPL-2.0-only */
/* The kfunc through which an XDP program drops listed sources in the driver. */
#ifndef BLOOMWALL_PACKET_XDP_H
#define BLOOMWALL_PACKET_XDP_H

struct xdp_md;

int bloomwall_xdp(struct xdp_md *ctx);
void bw_xdp_init(void);

#endif
