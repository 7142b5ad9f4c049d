/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells, without a lock, the packets that can ask for nothing: nearly all that there are. */
#ifndef BLOOMWALL_PACKET_BULK_H
#define BLOOMWALL_PACKET_BULK_H

#include "packet/inspection.h"

/* Whether a request or an answer could start so: three capitals, TLS, or a PROXY header. */
static __always_inline bool bw_may_start_message(const u8 *start)
{
	u32 word = get_unaligned_be32(start);

	return (word & 0xe0e0e000) == 0x40404000 || word >> 16 == (BW_TLS_HANDSHAKE << 8 | 3) ||
	       word == BW_PROXY_V2_START;
}

/* The first len bytes of the payload, or NULL if it is shorter or they do not lie together. */
static __always_inline const u8 *bw_payload_start(const struct bw_packet *packet, u32 len)
{
	return bw_packet_direct(packet, packet->payload, len);
}

static __always_inline bool bw_is_bulk_tcp(struct bw_net *bw, const struct bw_packet *packet)
{
	const u8 *start;

	if (packet->tcp_syn || packet->tcp_flags & (TCPHDR_FIN | TCPHDR_RST))
		return false;
	if (!bw_payload_len(packet))
		return true;
	start = bw_payload_start(packet, sizeof(u32));
	return start && !bw_may_start_message(start) && packet->sport != BW_DNS_PORT &&
	       !bw_to_dns_port(packet) && !bw_flows_may_have_client(&bw->inspector->flows, packet);
}

static __always_inline bool bw_is_bulk_udp(const struct bw_packet *packet)
{
	const u8 *start;
	u32 version;

	if (bw_to_dns_port(packet) || skb_is_gso(packet->skb))
		return false;
	start = bw_payload_start(packet, BW_QUIC_PEEK);
	if (!start)
		return false;
	version = bw_quic_version((struct bw_span){ start, start + BW_QUIC_PEEK });
	return !bw_quic_is_known(version) && !bw_quic_is_draft(version);
}

static __always_inline bool bw_is_bulk(struct bw_net *bw, const struct bw_packet *packet)
{
	if (unlikely(packet->fragment || !packet->has_ports))
		return false;
	return packet->protocol == IPPROTO_TCP ? bw_is_bulk_tcp(bw, packet) : bw_is_bulk_udp(packet);
}

#endif
