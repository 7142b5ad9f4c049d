/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes to blocked packets. After a failure, for want of memory, drop the packet. */
#ifndef BLOOMWALL_PACKET_REWRITE_H
#define BLOOMWALL_PACKET_REWRITE_H

#include "packet/packet.h"

/* Sets the lengths and checksums of a linear skb, which has the family and protocol of like. */
bool bw_set_checksums(struct sk_buff *skb, u32 transport, const struct bw_packet *like);

/* The reset then goes the packet's way, through the same NAT, tunnels and policy. */
bool bw_rewrite_as_reset(struct bw_packet *packet, u32 seq);

/* Takes some datagrams, but not all, out of a batch that UDP GSO or GRO made. */
bool bw_remove_datagrams(struct bw_packet *packet, const unsigned long *removed, u32 bits);

#endif
