// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <net/dst.h>

#include "core/proto/dns.h"
#include "packet/conntrack.h"
#include "packet/verdict.h"

/* What a query's origin points to. */
struct endpoints {
	struct bw_item source, destination;
	struct bloomwall_ports port;
};

static void find_endpoints(struct endpoints *ends, const struct bw_packet *packet)
{
	const struct sk_buff *skb = packet->skb;

	if (bw_is_ipv4(packet)) {
		ends->source = bw_address_item(&ip_hdr(skb)->saddr, sizeof(__be32));
		ends->destination = bw_address_item(&ip_hdr(skb)->daddr, sizeof(__be32));
	} else {
		ends->source = bw_address_item(&ipv6_hdr(skb)->saddr, sizeof(struct in6_addr));
		ends->destination = bw_address_item(&ipv6_hdr(skb)->daddr, sizeof(struct in6_addr));
	}
	ends->port.protocol = packet->has_ports ? packet->protocol : 0;
	ends->port.first = packet->has_ports ? packet->dport : 0;
}

static void describe(struct bw_query *query, const struct bw_packet *packet,
		     const struct endpoints *ends, enum bw_stage stage)
{
	/* state->out is stale once NAT or a mark has routed the packet again. */
	const struct net_device *device = packet->state->in ?: skb_dst(packet->skb)->dev;
	const struct net_device *vrf = l3mdev_master_dev_rcu(device);

	/* After prerouting, a packet that arrived on a member of a VRF seems to come from the VRF. */
	if (unlikely(device == vrf) && packet->state->in)
		device = dev_get_by_index_rcu(packet->state->net,
					      bw_is_ipv4(packet) ? IPCB(packet->skb)->iif :
								   IP6CB(packet->skb)->iif) ?: vrf;
	query->stage = stage;
	query->origin = (struct bw_origin){
		.client = &ends->source,
		.receiver = stage == BW_LATE_SOURCE ? &ends->destination : NULL,
		.interface = device->name,
		.vrf = vrf ? vrf->name : NULL,
		.port = &ends->port,
		.own = !packet->state->in || bw_on_loopback(packet->skb, packet->state),
	};
	query->syn = packet->tcp_syn;
	query->later_fragment = packet->fragment == BW_LATER_FRAGMENT;
	query->hidden = packet->hidden;
	query->ignore_pause = false;
	query->ignore_blocking = false;
	query->packet = packet;
}

static void hit(const struct bw_query *query, const struct bw_list *list)
{
	struct bw_watch *watch = &bw_net_of(query->packet->state->net)->watch;

	this_cpu_inc(list->hits->packets);
	this_cpu_add(list->hits->bytes, query->packet->skb->len);
	if (unlikely(bw_watched(watch)))
		bw_watch_report(watch, query, list);
}

const struct bw_list *bw_judge_address(const struct bw_packet *packet, enum bw_stage stage)
{
	struct endpoints ends __uninitialized;
	struct bw_query query __uninitialized;

	find_endpoints(&ends, packet);
	query.snapshot = packet->snapshot;
	query.item = stage == BW_SOURCE || stage == BW_LATE_SOURCE ? ends.source : ends.destination;
	if (!bw_query_begin(&query))
		return NULL;
	if (stage == BW_LATE_SOURCE && packet->has_ports)
		ends.port.first = bw_port_before_nat(packet);
	describe(&query, packet, &ends, stage);
	return bw_query_decide(&query, hit);
}

static bool begin_request(struct bw_query *query, struct endpoints *ends,
			  const struct bw_packet *packet, const struct bw_reader *reader)
{
	query->snapshot = packet->snapshot;
	query->item.kind = BW_KEY;
	query->item.request = &reader->request;
	if (likely(!bw_query_begin(query)))
		return false;
	find_endpoints(ends, packet);
	describe(query, packet, ends, BW_ANYWHERE);
	query->seen_in = reader->seen_in;
	query->origin.own_dns = query->origin.own && reader->seen_in == BLOOMWALL_SEEN_IN_DNS;
	return true;
}

const struct bw_list *bw_judge_request(struct bw_packet *packet, const struct bw_reader *reader)
{
	struct endpoints ends __uninitialized;
	struct bw_query query __uninitialized;

	if (!begin_request(&query, &ends, packet, reader))
		return NULL;
	if (reader->seen_in == BLOOMWALL_SEEN_IN_DNS && bw_dns_is_zone_type(reader->dns_type))
		query.ignore_blocking = bw_query_may_pass_below(&query);
	return bw_query_decide(&query, hit);
}

bool bw_wants_url(const struct bw_snapshot *snapshot, const struct bw_request *host)
{
	return snapshot->unindexed_urls ||
	       (snapshot->keys && bw_key_index_wants_url(snapshot->keys, host));
}

bool bw_may_resolve_below(struct bw_packet *packet, const struct bw_reader *reader)
{
	struct endpoints ends;
	struct bw_query query;

	return !begin_request(&query, &ends, packet, reader) || bw_query_may_pass_below(&query);
}
