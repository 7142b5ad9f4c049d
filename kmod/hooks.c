// SPDX-License-Identifier: GPL-2.0-only
/*
 *              arrive                                           leave
 *  -> PRE_ROUTING -> conntrack, NAT -+-> filter chains -> FORWARD ----------------------->
 *     sources, and                   |                    destinations, names
 *     marks by destination           +-> filter chains -> LOCAL_IN -> this machine
 *                                                         names
 *  this machine -> LOCAL_OUT -> mangle, NAT, filter chains -> LOCAL_OUT ----------------->
 *                  marks by destination                       destinations, names
 */
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>
#include <net/addrconf.h>
#include <net/ip6_route.h>
#include <net/route.h>

#include "core/ipv4_index.h"
#include "core/ipv6_index.h"
#include "inspect.h"
#include "judge.h"
#include "reply.h"

enum side { SOURCE, DESTINATION };

/* False for nearly every address that no list matches. This is all that most packets cost. */
static __always_inline bool suspect(const struct bw_snapshot *snapshot, const struct sk_buff *skb,
				    enum bw_kind kind, enum side side)
{
	const struct bw_added *added = snapshot->added[kind];
	struct bw_ip6 v6;
	u32 v4;

	if (unlikely(snapshot->any_unindexed[kind]))
		return true;
	if (kind == BW_IPV4) {
		v4 = ntohl(side == SOURCE ? ip_hdr(skb)->saddr : ip_hdr(skb)->daddr);
		return (snapshot->ipv4 && bw_ipv4_index_has(snapshot->ipv4, v4)) ||
		       (added && bw_added_suspects4(added, v4));
	}
	v6 = bw_ip6_load(side == SOURCE ? &ipv6_hdr(skb)->saddr : &ipv6_hdr(skb)->daddr);
	return (snapshot->ipv6 && bw_ipv6_index_has(snapshot->ipv6, v6)) ||
	       (added && bw_added_suspects6(added, v6));
}

static enum bw_kind kind_of(const struct nf_hook_state *state)
{
	return state->pf == NFPROTO_IPV4 ? BW_IPV4 : BW_IPV6;
}

static bool on_loopback(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (state->in)
		return state->in->flags & IFF_LOOPBACK || skb->pkt_type == PACKET_LOOPBACK;
	/* In a VRF, the route to this machine's own address has the VRF as its device. */
	return skb_dst(skb)->dev->flags & IFF_LOOPBACK ||
	       (state->pf == NFPROTO_IPV4 ? skb_rtable(skb)->rt_type == RTN_LOCAL :
					    ipv6_unicast_destination(skb));
}

static noinline const struct bw_list *judge(const struct bw_snapshot *snapshot,
					    struct sk_buff *skb, const struct nf_hook_state *state,
					    enum bw_stage stage)
{
	struct bw_packet packet = { .skb = skb, .state = state };

	if (on_loopback(skb, state) || bw_is_own_reply(skb))
		return NULL;
	bw_packet_parse(&packet);
	return packet.neighbour_discovery ? NULL : bw_judge_address(snapshot, &packet, stage);
}

/* Before routing, that has to be asked. */
static bool for_this_machine(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (state->pf == NFPROTO_IPV4)
		return inet_addr_type_dev_table(state->net, state->in, ip_hdr(skb)->daddr) ==
		       RTN_LOCAL;
	return IS_ENABLED(CONFIG_IPV6) && ipv6_chk_addr(state->net, &ipv6_hdr(skb)->daddr, NULL, 0);
}

static const struct bw_list *if_marks(const struct bw_list *list)
{
	return list && list->settings->action == BLOOMWALL_MARK ? list : NULL;
}

static noinline unsigned int judge_arrival(const struct bw_snapshot *snapshot, struct sk_buff *skb,
					   const struct nf_hook_state *state)
{
	const struct bw_list *list = judge(snapshot, skb, state, BW_SOURCE), *other = NULL;

	if (bw_list_blocks(list))
		return NF_DROP;
	if (snapshot->marks && suspect(snapshot, skb, kind_of(state), DESTINATION) &&
	    !for_this_machine(skb, state))
		other = if_marks(judge(snapshot, skb, state, BW_MARK_DESTINATION));

	list = if_marks(list);
	if (!list || (other && other < list))
		list = other;
	if (list)
		bw_apply_mark(skb, list);
	return NF_ACCEPT;
}

static __always_inline unsigned int arrive(struct bw_net *bw, struct sk_buff *skb,
					   const struct nf_hook_state *state, enum bw_kind kind)
{
	const struct bw_snapshot *snapshot = rcu_dereference(bw->snapshot);

	if (unlikely(suspect(snapshot, skb, kind, SOURCE)) ||
	    (unlikely(snapshot->marks) && suspect(snapshot, skb, kind, DESTINATION)))
		return judge_arrival(snapshot, skb, state);
	return NF_ACCEPT;
}

static unsigned int arrive4(void *bw, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return arrive(bw, skb, state, BW_IPV4);
}

static unsigned int arrive6(void *bw, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return arrive(bw, skb, state, BW_IPV6);
}

static unsigned int mark_own(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct bw_snapshot *snapshot = rcu_dereference(((struct bw_net *)priv)->snapshot);
	const struct bw_list *list;
	u32 before = skb->mark;
	int err;

	if (!suspect(snapshot, skb, kind_of(state), DESTINATION))
		return NF_ACCEPT;
	list = if_marks(judge(snapshot, skb, state, BW_MARK_DESTINATION));
	if (list)
		bw_apply_mark(skb, list);
	if (skb->mark == before)
		return NF_ACCEPT;

	if (state->pf == NFPROTO_IPV4)
		err = ip_route_me_harder(state->net, state->sk, skb, RTN_UNSPEC);
	else
		err = nf_ip6_route_me_harder(state->net, state->sk, skb);
	return err ? NF_DROP_ERR(err) : NF_ACCEPT;
}

static bool late_source_blocked(const struct bw_snapshot *snapshot, struct sk_buff *skb,
				const struct nf_hook_state *state)
{
	return unlikely(snapshot->judges_late) && state->in &&
	       suspect(snapshot, skb, kind_of(state), SOURCE) &&
	       bw_list_blocks(judge(snapshot, skb, state, BW_LATE_SOURCE));
}

static unsigned int inspect(struct bw_net *bw, struct sk_buff *skb,
			    const struct nf_hook_state *state)
{
	struct bw_packet packet __uninitialized;

	if (bw_is_own_reply(skb))
		return NF_ACCEPT;
	packet.skb = skb;
	packet.state = state;
	bw_packet_parse(&packet);
	return bw_inspect(bw, &packet);
}

/* Between a destination that is blocked and a name that is dropped, the stronger action decides. */
static noinline unsigned int refuse(struct bw_net *bw, const struct bw_snapshot *snapshot,
				    const struct bw_list *list, struct sk_buff *skb,
				    const struct nf_hook_state *state)
{
	struct bw_packet packet = { .skb = skb, .state = state };
	bool silent;

	bw_packet_parse(&packet);
	silent = snapshot->holds[BW_KEY] && bw_dropped_by_name(bw, &packet);
	if (!silent && list->settings->action == BLOOMWALL_BLOCK)
		bw_reject(&packet);
	return NF_DROP;
}

static unsigned int deliver(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct bw_net *bw = priv;
	const struct bw_snapshot *snapshot = rcu_dereference(bw->snapshot);

	if (late_source_blocked(snapshot, skb, state))
		return NF_DROP;
	return snapshot->holds[BW_KEY] ? inspect(bw, skb, state) : NF_ACCEPT;
}

static unsigned int leave(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct bw_net *bw = priv;
	const struct bw_snapshot *snapshot = rcu_dereference(bw->snapshot);
	const struct bw_list *list;

	if (late_source_blocked(snapshot, skb, state))
		return NF_DROP;
	if (unlikely(suspect(snapshot, skb, kind_of(state), DESTINATION))) {
		list = judge(snapshot, skb, state, BW_DESTINATION);
		if (bw_list_blocks(list))
			return refuse(bw, snapshot, list, skb, state);
	}
	/* What this machine sends itself is inspected when it is delivered. */
	if (!snapshot->holds[BW_KEY] || (!state->in && on_loopback(skb, state)))
		return NF_ACCEPT;
	return inspect(bw, skb, state);
}

enum need {
	ADDRESSES = 1,
	NAMES = 2,
	MARKS = 4,
	LATE_SOURCES = 8,
};

/* The same in both families. Only conntrack's confirmation comes after LAST. */
#define FIRST (NF_IP_PRI_RAW_BEFORE_DEFRAG - 1)
#define BEFORE_MANGLE (NF_IP_PRI_MANGLE - 1)
#define LAST (NF_IP_PRI_LAST - 1)

static const struct {
	typeof(arrive4) *function[2];
	unsigned int number;
	int priority;
	unsigned int serves;
} places[BW_HOOKS_PER_FAMILY] = {
	{ { arrive4, arrive6 },	  NF_INET_PRE_ROUTING, FIRST,	      ADDRESSES },
	{ { deliver, deliver },	  NF_INET_LOCAL_IN,    LAST,	      NAMES | LATE_SOURCES },
	{ { leave, leave },	  NF_INET_FORWARD,     LAST,	      ADDRESSES | NAMES },
	{ { mark_own, mark_own }, NF_INET_LOCAL_OUT,   BEFORE_MANGLE, MARKS },
	{ { leave, leave },	  NF_INET_LOCAL_OUT,   LAST,	      ADDRESSES | NAMES },
};

static bool needed(const struct bw_snapshot *snapshot, unsigned int hook)
{
	enum bw_kind kind = hook / BW_HOOKS_PER_FAMILY;
	unsigned int needs = snapshot->holds[BW_KEY] ? NAMES : 0;

	if (kind == BW_IPV6 && !IS_ENABLED(CONFIG_IPV6))
		return false;
	if (snapshot->holds[kind])
		needs |= ADDRESSES | (snapshot->marks ? MARKS : 0) |
			 (snapshot->judges_late ? LATE_SOURCES : 0);
	return needs & places[hook % BW_HOOKS_PER_FAMILY].serves;
}

int bw_hooks_extend(struct bw_net *bw, const struct bw_snapshot *snapshot)
{
	unsigned int hook;
	int err;

	for (hook = 0; hook < ARRAY_SIZE(bw->hooks.ops); hook++) {
		unsigned int kind = hook / BW_HOOKS_PER_FAMILY, place = hook % BW_HOOKS_PER_FAMILY;
		struct nf_hook_ops *ops = &bw->hooks.ops[hook];

		if (ops->priv || !needed(snapshot, hook))
			continue;
		ops->hook = places[place].function[kind];
		ops->pf = kind == BW_IPV4 ? NFPROTO_IPV4 : NFPROTO_IPV6;
		ops->hooknum = places[place].number;
		ops->priority = places[place].priority;
		ops->priv = bw;
		err = nf_register_net_hook(bw->net, ops);
		if (err) {
			ops->priv = NULL;
			return err;
		}
	}
	return 0;
}

void bw_hooks_trim(struct bw_net *bw, const struct bw_snapshot *snapshot)
{
	unsigned int hook;

	for (hook = 0; hook < ARRAY_SIZE(bw->hooks.ops); hook++) {
		struct nf_hook_ops *ops = &bw->hooks.ops[hook];

		if (ops->priv && !needed(snapshot, hook)) {
			nf_unregister_net_hook(bw->net, ops);
			ops->priv = NULL;
		}
	}
}
