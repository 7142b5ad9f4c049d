// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <net/dst.h>

#include "core/proto/dns.h"
#include "packet/conntrack.h"
#include "packet/transmit.h"
#include "packet/verdict.h"

/* A query about a packet, together with the values that its traffic points to. */
struct packet_query {
	struct bw_query query;
	struct bw_item source, destination;
	struct bloomwall_ports port;
};

static void read_addresses(struct packet_query *q, const struct sk_buff *skb, bool ipv4)
{
	if (ipv4) {
		q->source = bw_address_item(&ip_hdr(skb)->saddr, sizeof(__be32));
		q->destination = bw_address_item(&ip_hdr(skb)->daddr, sizeof(__be32));
	} else {
		q->source = bw_address_item(&ipv6_hdr(skb)->saddr, sizeof(struct in6_addr));
		q->destination = bw_address_item(&ipv6_hdr(skb)->daddr, sizeof(struct in6_addr));
	}
}

/* Fills in what the lists' settings are compared with. */
static void describe_traffic(struct packet_query *q, const struct bw_packet *packet,
			     enum bw_stage stage)
{
	const struct nf_hook_state *state = packet->state;
	const struct sk_buff *skb = packet->skb;
	/* state->out is stale once NAT or a mark has routed the packet again. */
	const struct net_device *device = state->in ?: skb_dst(skb)->dev;
	const struct net_device *vrf = l3mdev_master_dev_rcu(device);
	struct bw_query *query = &q->query;

	/* After prerouting, a packet that arrived on a member of a VRF seems to come from the VRF. */
	if (unlikely(device == vrf) && state->in)
		device = dev_get_by_index_rcu(state->net, bw_is_ipv4(packet) ? IPCB(skb)->iif :
									      IP6CB(skb)->iif) ?: vrf;
	q->port.protocol = packet->has_ports ? packet->protocol : 0;
	q->port.first = stage == BW_SOURCE_AFTER_NAT ? bw_port_before_nat(packet) : packet->dport;

	query->stage = stage;
	query->traffic = (struct bw_traffic){
		.client = &q->source,
		.receiver = stage == BW_SOURCE_AFTER_NAT ? &q->destination : NULL,
		.interface = device->name,
		.vrf = vrf ? vrf->name : NULL,
		.port = &q->port,
		.local = !state->in || bw_on_loopback(skb, state),
	};
	query->syn = packet->tcp_syn;
	query->later_fragment = packet->fragment == BW_LATER_FRAGMENT;
	query->header_unreadable = packet->header_unreadable;
	query->ignore_pause = false;
	query->ignore_blocking = false;
	query->packet = packet;
}

/* Returns the list that decides. That list and each matching log list count the packet. */
static const struct bw_list *decide_and_count(const struct bw_query *query)
{
	struct bw_watch *watch = &bw_net_of(query->packet->state->net)->watch;
	const struct bw_list *decider = bw_query_decide(query), *list;
	typeof(watch->report) report = READ_ONCE(watch->report);

	for (list = decider; list; list = bw_query_next_log(query, list)) {
		/* These lists are counted in the other stage in which they take part. */
		if ((query->stage == BW_DESTINATION_BEFORE_ROUTING && !bw_list_marks(list)) ||
		    (query->stage == BW_SOURCE_AFTER_NAT && list->settings->action == BLOOMWALL_ALLOW))
			continue;
		this_cpu_inc(list->hits->packets);
		this_cpu_add(list->hits->bytes, query->packet->skb->len);
		if (unlikely(report))
			report(watch, query, list);
	}
	return decider;
}

/**
 * bw_match_address() - match one address of a packet, and count and report the match
 * @snapshot: the snapshot
 * @skb: the packet
 * @state: the state of the netfilter hook
 * @stage: selects the source or the destination, and the lists that apply
 *
 * Return: the list that decides, or NULL.
 */
const struct bw_list *bw_match_address(const struct bw_snapshot *snapshot, struct sk_buff *skb,
				       const struct nf_hook_state *state, enum bw_stage stage)
{
	struct bw_packet packet __uninitialized;
	struct packet_query q __uninitialized;

	if (bw_on_loopback(skb, state) || bw_is_vrf_pass(skb, state) || bw_is_our_reply())
		return NULL;
	read_addresses(&q, skb, state->pf == NFPROTO_IPV4);
	q.query.snapshot = snapshot;
	q.query.item = stage == BW_SOURCE || stage == BW_SOURCE_AFTER_NAT ? q.source : q.destination;
	if (!bw_query_begin(&q.query))
		return NULL;

	bw_packet_parse(&packet, skb, state, snapshot);
	if (packet.neighbour_discovery)
		return NULL;
	describe_traffic(&q, &packet, stage);
	return decide_and_count(&q.query);
}

/* Returns false if no list can match the request. */
static bool begin_request(struct packet_query *q, const struct bw_packet *packet,
			  const struct bw_parser *parser)
{
	struct bw_query *query = &q->query;

	query->snapshot = packet->snapshot;
	query->item.kind = BW_KEY;
	query->item.request = &parser->request;
	if (likely(!bw_query_begin(query)))
		return false;
	read_addresses(q, packet->skb, bw_is_ipv4(packet));
	describe_traffic(q, packet, BW_ANYWHERE);
	query->seen_in = parser->seen_in;
	query->traffic.local_dns = query->traffic.local && parser->seen_in == BLOOMWALL_SEEN_IN_DNS;
	return true;
}

/**
 * bw_match_request() - match a name or URL, and count and report the match
 * @packet: the parsed packet
 * @parser: the parser that has found a request in the packet
 *
 * Return: the list that decides, or NULL.
 */
const struct bw_list *bw_match_request(const struct bw_packet *packet,
				       const struct bw_parser *parser)
{
	struct packet_query q __uninitialized;

	if (!begin_request(&q, packet, parser))
		return NULL;
	/* A resolver needs these answers to reach and validate the names below that may pass. */
	if (parser->seen_in == BLOOMWALL_SEEN_IN_DNS && bw_dns_is_zone_type(parser->dns_type))
		q.query.ignore_blocking = bw_query_may_pass_below(&q.query);
	return decide_and_count(&q.query);
}

/**
 * bw_may_resolve_below() - test whether a name below a blocked name may be unblocked
 * @packet: the parsed packet
 * @parser: the parser that has found a request in the packet
 *
 * If so, the reply must not be NXDOMAIN, which also denies every name below (RFC 8020).
 *
 * Return: false only if every name below is certain to be blocked.
 */
bool bw_may_resolve_below(const struct bw_packet *packet, const struct bw_parser *parser)
{
	struct packet_query q __uninitialized;

	return !begin_request(&q, packet, parser) || bw_query_may_pass_below(&q.query);
}
