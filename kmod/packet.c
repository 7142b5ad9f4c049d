// SPDX-License-Identifier: GPL-2.0-only
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/ndisc.h>
#include <net/tcp.h>

#include "packet.h"

static enum bw_fragment fragment_of(bool has_offset, bool more_follow)
{
	if (has_offset)
		return BW_LATER_FRAGMENT;
	return more_follow ? BW_FIRST_FRAGMENT : BW_WHOLE;
}

/* These return where the transport header is, or 0 if the packet has none. */
static u32 parse_ipv4(struct bw_packet *packet)
{
	const struct iphdr *ip = ip_hdr(packet->skb);

	packet->protocol = ip->protocol;
	packet->fragment = fragment_of(ip->frag_off & htons(IP_OFFSET), ip->frag_off & htons(IP_MF));
	return packet->fragment == BW_LATER_FRAGMENT || ip->ihl < 5 ? 0 : ip->ihl * 4;
}

static u32 parse_ipv6(struct bw_packet *packet)
{
	__be16 fragment = 0;
	int offset = sizeof(struct ipv6hdr);

	packet->protocol = ipv6_hdr(packet->skb)->nexthdr;
	if (packet->protocol != IPPROTO_TCP && packet->protocol != IPPROTO_UDP)
		offset = ipv6_skip_exthdr(packet->skb, offset, &packet->protocol, &fragment);
	packet->fragment = fragment_of(fragment & htons(IP6_OFFSET), fragment & htons(IP6_MF));
	return offset < 0 || packet->fragment == BW_LATER_FRAGMENT ? 0 : offset;
}

static void set_ports(struct bw_packet *packet, __be16 source, __be16 destination, u32 header_len)
{
	packet->has_ports = true;
	packet->sport = ntohs(source);
	packet->dport = ntohs(destination);
	packet->payload = packet->transport + header_len;
}

static void parse_tcp(struct bw_packet *packet)
{
	const struct tcphdr *tcp;
	struct tcphdr copy;
	u32 len;

	tcp = skb_header_pointer(packet->skb, packet->transport, sizeof(copy), &copy);
	if (!tcp)
		return;
	len = __tcp_hdrlen(tcp);
	if (len < sizeof(*tcp) || packet->transport + len > packet->skb->len)
		return;
	set_ports(packet, tcp->source, tcp->dest, len);
	packet->tcp_flags = tcp_flag_byte(tcp);
	packet->tcp_syn = (packet->tcp_flags & (TCPHDR_SYN | TCPHDR_ACK)) == TCPHDR_SYN;
	packet->seq = ntohl(tcp->seq);
	packet->ack = ntohl(tcp->ack_seq);
}

static void parse_udp(struct bw_packet *packet)
{
	const struct udphdr *udp;
	struct udphdr copy;

	udp = skb_header_pointer(packet->skb, packet->transport, sizeof(copy), &copy);
	if (udp)
		set_ports(packet, udp->source, udp->dest, sizeof(*udp));
}

static bool is_neighbour_discovery(const struct bw_packet *packet)
{
	u8 hop_limit = ipv6_hdr(packet->skb)->hop_limit, type;

	if (skb_copy_bits(packet->skb, packet->transport, &type, 1))
		return false;
	switch (type) {
	case NDISC_ROUTER_SOLICITATION ... NDISC_REDIRECT:
		return hop_limit == 255;
	case ICMPV6_MGM_QUERY ... ICMPV6_MGM_REDUCTION:
	case ICMPV6_MLD2_REPORT:
		return hop_limit == 1;
	default:
		return false;
	}
}

/* False if the packet ends before its ports, or within the header that has them. */
static bool parse_transport(struct bw_packet *packet)
{
	if (!packet->transport)
		return false;
	switch (packet->protocol) {
	case IPPROTO_TCP:
		parse_tcp(packet);
		return packet->has_ports;
	case IPPROTO_UDP:
		parse_udp(packet);
		return packet->has_ports;
	case IPPROTO_ICMPV6:
		packet->neighbour_discovery = !bw_is_ipv4(packet) && is_neighbour_discovery(packet);
	}
	return true;
}

void bw_packet_parse(struct bw_packet *packet)
{
	packet->has_ports = false;
	packet->tcp_syn = false;
	packet->refused = false;
	packet->neighbour_discovery = false;
	packet->sport = 0;
	packet->dport = 0;
	packet->transport = bw_is_ipv4(packet) ? parse_ipv4(packet) : parse_ipv6(packet);
	if (!parse_transport(packet) && packet->fragment == BW_FIRST_FRAGMENT)
		packet->fragment = BW_TINY_FRAGMENT;
}

/* Local TCP, and most drivers, put the payload in the first page fragment. */
const u8 *bw_packet_direct(const struct bw_packet *packet, u32 offset, u32 len)
{
	const struct sk_buff *skb = packet->skb;
	const skb_frag_t *first = skb_shinfo(skb)->frags;
	u32 head = skb_headlen(skb);

	if (offset + len <= head)
		return skb->data + offset;
	if (IS_ENABLED(CONFIG_HIGHMEM) || offset < head || !skb_shinfo(skb)->nr_frags ||
	    offset - head + len > skb_frag_size(first) || !skb_frag_page(first))
		return NULL;
	return skb_frag_address(first) + (offset - head);
}
