/* SPDX-License-Identifier: GPL-2.0-only */
/* The packets that make a blocked client fail at once. */
#ifndef BLOOMWALL_PACKET_REPLY_H
#define BLOOMWALL_PACKET_REPLY_H

#include "packet/packet.h"

/* Tells the sender, by a TCP reset or ICMP prohibited, unless nothing may answer that packet. */
void bw_reject(struct bw_packet *packet);

/* Resets the client. True if it has also made the packet into a reset at seq, for the server. */
bool bw_reset_both(struct bw_packet *packet, u32 seq);

/* Answers a UDP packet as if from its destination. */
void bw_reply_udp(struct bw_packet *packet, const u8 *payload, u32 len);

#endif
