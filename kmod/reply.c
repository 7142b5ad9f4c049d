// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's nf_send_reset() lives in a module that insmod would not load, and there is nothing
 * like it for UDP, so resets and DNS answers are forged here by one routine.
 */
#include <linux/icmpv6.h>
#include <linux/netfilter_ipv4.h>
#include <net/dst_metadata.h>
#include <net/icmp.h>
#include <net/ip.h>
#include <net/ip6_route.h>
#include <net/netfilter/nf_conntrack.h>
#include <net/tcp.h>

#include "reply.h"
#include "rewrite.h"

DEFINE_PER_CPU(struct task_struct *, bw_replier);

static void begin_reply(void)
{
	local_bh_disable();
	this_cpu_write(bw_replier, current);
}

static void end_reply(void)
{
	this_cpu_write(bw_replier, NULL);
	local_bh_enable();
}

static bool is_unicast(const struct bw_packet *packet)
{
	const struct sk_buff *skb = packet->skb;

	if (skb->pkt_type == PACKET_BROADCAST || skb->pkt_type == PACKET_MULTICAST)
		return false;
	if (bw_is_ipv4(packet))
		return !(skb_rtable(skb)->rt_flags & (RTCF_BROADCAST | RTCF_MULTICAST));
	return ipv6_addr_type(&ipv6_hdr(skb)->saddr) & ipv6_addr_type(&ipv6_hdr(skb)->daddr) &
	       IPV6_ADDR_UNICAST;
}

static bool is_damaged(const struct bw_packet *packet)
{
	u32 udp_check = packet->transport + offsetof(struct udphdr, check);
	struct sk_buff *skb = packet->skb;
	__sum16 check;

	if (!packet->has_ports || packet->fragment || skb_csum_unnecessary(skb))
		return false;
	if (packet->protocol == IPPROTO_UDP &&
	    !skb_copy_bits(skb, udp_check, &check, sizeof(check)) && !check)
		return false;
	return nf_checksum(skb, packet->state->hook, packet->transport, packet->protocol,
			   packet->state->pf);
}

static bool may_answer(const struct bw_packet *packet)
{
	return skb_valid_dst(packet->skb) && is_unicast(packet) && !is_damaged(packet);
}

static bool address_ipv4(struct sk_buff *reply, const struct bw_packet *packet)
{
	const struct iphdr *request = ip_hdr(packet->skb);
	struct net *net = packet->state->net;

	*ip_hdr(reply) = (struct iphdr){
		.version = 4,
		.ihl = sizeof(*request) / 4,
		.frag_off = htons(IP_DF),
		.ttl = READ_ONCE(net->ipv4.sysctl_ip_default_ttl),
		.protocol = packet->protocol,
		.saddr = request->daddr,
		.daddr = request->saddr,
	};
	reply->protocol = htons(ETH_P_IP);
	reply->mark = IP4_REPLY_MARK(net, packet->skb->mark);
	skb_dst_set_noref(reply, skb_dst(packet->skb));
	return !ip_route_me_harder(net, NULL, reply, RTN_UNSPEC) &&
	       !(skb_rtable(reply)->rt_flags & (RTCF_BROADCAST | RTCF_MULTICAST));
}

/* ip6_route_me_harder() would take the link of a link-local client from the request's route. */
static bool address_ipv6(struct sk_buff *reply, const struct bw_packet *packet)
{
	const struct ipv6hdr *request = ipv6_hdr(packet->skb);
	const struct nf_hook_state *state = packet->state;
	struct flowi6 route = {
		.flowi6_proto = packet->protocol,
		.flowi6_mark = IP6_REPLY_MARK(state->net, packet->skb->mark),
		.flowi6_oif = l3mdev_master_ifindex(reply->dev),
		.saddr = request->daddr,
		.daddr = request->saddr,
		.fl6_sport = htons(packet->dport),
		.fl6_dport = htons(packet->sport),
	};
	struct dst_entry *dst;

	if (ipv6_addr_type(&route.daddr) & IPV6_ADDR_LINKLOCAL)
		route.flowi6_oif = state->in ? IP6CB(packet->skb)->iif : reply->dev->ifindex;
	dst = ip6_route_output(state->net, NULL, &route);
	if (dst->error) {
		dst_release(dst);
		return false;
	}
	dst = xfrm_lookup(state->net, dst, flowi6_to_flowi(&route), NULL, 0);
	if (IS_ERR(dst))
		return false;
	skb_dst_set(reply, dst);
	*ipv6_hdr(reply) = (struct ipv6hdr){
		.version = 6,
		.nexthdr = packet->protocol,
		.hop_limit = ip6_dst_hoplimit(dst),
		.saddr = route.saddr,
		.daddr = route.daddr,
	};
	reply->protocol = htons(ETH_P_IPV6);
	reply->mark = route.flowi6_mark;
	return true;
}

/* A reply with room for its IP header, and then for len more bytes. */
static struct sk_buff *new_reply(const struct bw_packet *packet, u32 len)
{
	u32 ip_len = bw_is_ipv4(packet) ? sizeof(struct iphdr) : sizeof(struct ipv6hdr);
	struct sk_buff *reply = alloc_skb(LL_MAX_HEADER + ip_len + len, GFP_ATOMIC | __GFP_NOWARN);

	if (!reply)
		return NULL;
	skb_reserve(reply, LL_MAX_HEADER);
	skb_reset_network_header(reply);
	skb_put(reply, ip_len);
	skb_set_transport_header(reply, ip_len);
	reply->dev = skb_dst(packet->skb)->dev;
	return reply;
}

/*
 * With the request's conntrack entry, NAT is undone. But a reply would settle the source NAT of an
 * entry that is still new, before the datagrams of a batch that pass have met the rules for that.
 */
static void attach(struct sk_buff *reply, const struct bw_packet *packet)
{
#if IS_ENABLED(CONFIG_NF_NAT)
	enum ip_conntrack_info info;
	const struct nf_conn *ct = nf_ct_get(packet->skb, &info);

	if (ct && packet->protocol == IPPROTO_UDP && skb_is_gso(packet->skb) &&
	    !(READ_ONCE(ct->status) & (IPS_CONFIRMED | IPS_SRC_NAT_DONE | IPS_DST_NAT))) {
		nf_ct_set(reply, NULL, IP_CT_UNTRACKED);
		return;
	}
#endif
	nf_ct_attach(reply, packet->skb);
}

static void send_reply(struct sk_buff *reply, const struct bw_packet *packet)
{
	bool ipv4 = bw_is_ipv4(packet);

	if (!(ipv4 ? address_ipv4(reply, packet) : address_ipv6(reply, packet)) ||
	    !bw_seal(reply, skb_transport_offset(reply), packet)) {
		kfree_skb(reply);
		return;
	}
	attach(reply, packet);
	begin_reply();
	if (ipv4)
		ip_local_out(packet->state->net, NULL, reply);
	else
		ip6_local_out(packet->state->net, NULL, reply);
	end_reply();
}

void bw_answer(struct bw_packet *packet, const u8 *payload, u32 len)
{
	struct udphdr udp = { .source = htons(packet->dport), .dest = htons(packet->sport) };
	struct sk_buff *reply = may_answer(packet) ? new_reply(packet, sizeof(udp) + len) : NULL;

	if (!reply)
		return;
	skb_put_data(reply, &udp, sizeof(udp));
	skb_put_data(reply, payload, len);
	send_reply(reply, packet);
}

/* By RFC 9293, section 3.10.7.1. False if the packet may get no answer. */
static bool reset_sender(struct bw_packet *packet)
{
	struct tcphdr tcp = {
		.source = htons(packet->dport),
		.dest = htons(packet->sport),
		.doff = sizeof(tcp) / 4,
		.rst = 1,
	};
	struct sk_buff *reply;

	if (packet->tcp_flags & TCPHDR_RST || !may_answer(packet))
		return false;
	if (packet->tcp_flags & TCPHDR_ACK) {
		tcp.seq = htonl(packet->ack);
	} else {
		tcp.ack = 1;
		tcp.ack_seq = htonl(packet->seq + bw_payload_len(packet) +
				    hweight8(packet->tcp_flags & (TCPHDR_SYN | TCPHDR_FIN)));
	}
	reply = new_reply(packet, sizeof(tcp));
	if (reply) {
		skb_put_data(reply, &tcp, sizeof(tcp));
		nf_ct_set_closing(skb_nfct(packet->skb));
		send_reply(reply, packet);
	}
	return true;
}

bool bw_reset_both(struct bw_packet *packet, u32 seq)
{
	return reset_sender(packet) && !packet->tcp_syn && bw_rewrite_as_reset(packet, seq);
}

/* The kernel keeps to its rate limits here, and answers no error or later fragment. */
static void prohibit(struct bw_packet *packet)
{
	struct sk_buff *skb = packet->skb;

	begin_reply();
	if (bw_is_ipv4(packet)) {
		icmp_send(skb, ICMP_DEST_UNREACH, ICMP_PKT_FILTERED, 0);
	} else {
		skb->dev = skb->dev ?: packet->state->net->loopback_dev;
		icmpv6_send(skb, ICMPV6_DEST_UNREACH, ICMPV6_ADM_PROHIBITED, 0);
	}
	end_reply();
}

void bw_reject(struct bw_packet *packet)
{
	if (packet->protocol == IPPROTO_TCP && packet->has_ports && !packet->fragment)
		reset_sender(packet);
	else if (may_answer(packet))
		prohibit(packet);
}
