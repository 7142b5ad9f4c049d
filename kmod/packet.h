/* SPDX-License-Identifier: GPL-2.0-only */
/* A packet in a hook, and what its network and transport headers say. */
#ifndef BLOOMWALL_PACKET_H
#define BLOOMWALL_PACKET_H

#include <linux/netfilter.h>
#include <linux/skbuff.h>

enum bw_fragment {
	BW_WHOLE,
	BW_FIRST_FRAGMENT,
	BW_TINY_FRAGMENT,	/* a first one that ends within its headers, as no real sender's does */
	BW_LATER_FRAGMENT,
};

struct bw_packet {
	struct sk_buff *skb;
	const struct nf_hook_state *state;

	u8 protocol;
	bool has_ports;			/* not in later fragments, nor in malformed packets */
	bool tcp_syn;			/* SYN without ACK */
	bool neighbour_discovery;	/* or MLD, on which it depends */
	u8 fragment;			/* enum bw_fragment */
	bool refused;			/* by its destination, so no name gets an answer */
	u8 tcp_flags;
	u16 sport, dport;		/* in host order, like the numbers below */

	/* Only with has_ports. Offsets count from skb->data, which is the IP header. */
	u32 seq, ack;
	u32 transport;
	u32 payload;
};

/* Fills in everything after skb and state. */
void bw_packet_parse(struct bw_packet *packet);

/* Those bytes if they lie together in the packet, and otherwise NULL. */
const u8 *bw_packet_direct(const struct bw_packet *packet, u32 offset, u32 len);

static inline u32 bw_payload_len(const struct bw_packet *packet)
{
	return packet->skb->len - packet->payload;
}

static inline bool bw_is_ipv4(const struct bw_packet *packet)
{
	return !IS_ENABLED(CONFIG_IPV6) || packet->state->pf == NFPROTO_IPV4;
}

#endif
