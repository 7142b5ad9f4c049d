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
#include <net/xfrm.h>

#include "core/set/ipv6_index.h"
#include "packet/inspect.h"
#include "packet/reply.h"
#include "packet/transmit.h"
#include "packet/verdict.h"

enum side { SOURCE, DESTINATION };

static __always_inline u32 address4(const struct sk_buff *skb, enum side side)
{
	return ntohl(side == SOURCE ? ip_hdr(skb)->saddr : ip_hdr(skb)->daddr);
}

/* False for nearly every address that no list matches. */
static __always_inline bool suspect(const struct bw_snapshot *snapshot, const struct sk_buff *skb,
				    enum bw_kind kind, enum side side)
{
	const struct bw_added *added = snapshot->added[kind];
	struct bw_ip6 v6;
	u32 v4;

	if (unlikely(snapshot->any_unindexed[kind]))
		return true;
	if (kind == BW_IPV4) {
		v4 = address4(skb, side);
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

/*
 * In a VRF, a packet passes the prerouting or output hook twice: once with the member interface
 * and once with the VRF device. Only the pass with the member counts. In IPsec's transport mode,
 * though, the decrypted packet comes by only with the VRF device.
 */
static bool is_vrf_pass(const struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (state->hook == NF_INET_LOCAL_OUT)
		return netif_is_l3_master(state->out);
	if (state->hook != NF_INET_PRE_ROUTING || !netif_is_l3_master(state->in))
		return false;
#ifdef CONFIG_XFRM
	if (secpath_exists(skb) && skb_sec_path(skb)->len &&
	    xfrm_input_state((struct sk_buff *)skb)->props.mode == XFRM_MODE_TRANSPORT)
		return false;
#endif
	return state->pf == NFPROTO_IPV4 ? ipv4_l3mdev_skb(IPCB(skb)->flags) :
					   ipv6_l3mdev_skb(IP6CB(skb)->flags);
}

static noinline const struct bw_list *judge(const struct bw_snapshot *snapshot,
					    struct sk_buff *skb, const struct nf_hook_state *state,
					    enum bw_stage stage)
{
	struct bw_packet packet;

	if (bw_on_loopback(skb, state) || is_vrf_pass(skb, state) || bw_is_own_reply())
		return NULL;
	bw_packet_parse(&packet, skb, state, snapshot);
	return packet.neighbour_discovery ? NULL : bw_judge_address(&packet, stage);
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

static __always_inline unsigned int arrive(const struct bw_snapshot *snapshot, struct sk_buff *skb,
					   const struct nf_hook_state *state, enum bw_kind kind)
{
	if (unlikely(suspect(snapshot, skb, kind, SOURCE)) ||
	    (unlikely(snapshot->marks) && suspect(snapshot, skb, kind, DESTINATION)))
		return judge_arrival(snapshot, skb, state);
	return NF_ACCEPT;
}

static noinline unsigned int arrive4_slowly(const struct bw_snapshot *snapshot, struct sk_buff *skb,
					    const struct nf_hook_state *state)
{
	return arrive(snapshot, skb, state, BW_IPV4);
}

/* This is all that most packets cost. It calls nothing that returns, so it saves no register. */
static unsigned int arrive4(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	const struct bw_snapshot *snapshot = rcu_dereference(((struct bw_net *)priv)->snapshot);

	if (likely(bw_snapshot_clears(snapshot, address4(skb, SOURCE))))
		return NF_ACCEPT;
	return arrive4_slowly(snapshot, skb, state);
}

static unsigned int arrive6(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	return arrive(rcu_dereference(((struct bw_net *)priv)->snapshot), skb, state, BW_IPV6);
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

static noinline bool late_source_blocked(const struct bw_snapshot *snapshot, struct sk_buff *skb,
					 const struct nf_hook_state *state)
{
	return state->in && suspect(snapshot, skb, kind_of(state), SOURCE) &&
	       bw_list_blocks(judge(snapshot, skb, state, BW_LATE_SOURCE));
}

/* Between a destination that is blocked and a name that is dropped, the stronger action decides. */
static noinline unsigned int refuse(struct bw_net *bw, const struct bw_snapshot *snapshot,
				    const struct bw_list *list, struct sk_buff *skb,
				    const struct nf_hook_state *state)
{
	struct bw_packet packet;
	bool silent;

	bw_packet_parse(&packet, skb, state, snapshot);
	silent = snapshot->holds[BW_KEY] && bw_dropped_by_name(bw, &packet);
	if (!silent && list->settings->action == BLOOMWALL_BLOCK)
		bw_reject(&packet);
	return NF_DROP;
}

static unsigned int deliver(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct bw_net *bw = priv;
	const struct bw_snapshot *snapshot = rcu_dereference(bw->snapshot);

	if (unlikely(snapshot->judges_late) && late_source_blocked(snapshot, skb, state))
		return NF_DROP;
	return snapshot->holds[BW_KEY] ? bw_inspect(bw, skb, state, snapshot) : NF_ACCEPT;
}

/* What this machine sends itself is inspected when it is delivered. */
static noinline unsigned int inspect_own(struct bw_net *bw, struct sk_buff *skb,
					 const struct nf_hook_state *state,
					 const struct bw_snapshot *snapshot)
{
	if (bw_on_loopback(skb, state) || is_vrf_pass(skb, state))
		return NF_ACCEPT;
	return bw_inspect(bw, skb, state, snapshot);
}

static __always_inline unsigned int let_leave(struct bw_net *bw, const struct bw_snapshot *snapshot,
					      struct sk_buff *skb, const struct nf_hook_state *state)
{
	if (!snapshot->holds[BW_KEY])
		return NF_ACCEPT;
	return state->in ? bw_inspect(bw, skb, state, snapshot) :
			   inspect_own(bw, skb, state, snapshot);
}

static noinline unsigned int leave_slowly(struct bw_net *bw, struct sk_buff *skb,
					  const struct nf_hook_state *state,
					  const struct bw_snapshot *snapshot)
{
	const struct bw_list *list;

	if (unlikely(snapshot->judges_late) && late_source_blocked(snapshot, skb, state))
		return NF_DROP;
	if (unlikely(suspect(snapshot, skb, kind_of(state), DESTINATION))) {
		list = judge(snapshot, skb, state, BW_DESTINATION);
		if (bw_list_blocks(list))
			return refuse(bw, snapshot, list, skb, state);
	}
	return let_leave(bw, snapshot, skb, state);
}

static unsigned int leave4(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct bw_net *bw = priv;
	const struct bw_snapshot *snapshot = rcu_dereference(bw->snapshot);

	if (likely(!snapshot->holds[BW_IPV4] ||
		   bw_snapshot_clears(snapshot, address4(skb, DESTINATION))))
		return let_leave(bw, snapshot, skb, state);
	return leave_slowly(bw, skb, state, snapshot);
}

static unsigned int leave6(void *priv, struct sk_buff *skb, const struct nf_hook_state *state)
{
	struct bw_net *bw = priv;

	return leave_slowly(bw, skb, state, rcu_dereference(bw->snapshot));
}

enum need {
	ADDRESSES = 1,
	NAMES = 2,
	MARKS = 4,
	LATE_SOURCES = 8,
};

/* The same in both families. Conntrack confirms after LAST; for IPv6 input, at LAST + 1. */
#define FIRST (NF_IP_PRI_RAW_BEFORE_DEFRAG - 1)
#define BEFORE_MANGLE (NF_IP_PRI_MANGLE - 1)
#define LAST (NF_IP_PRI_LAST - 2)

static const struct {
	typeof(arrive4) *function[2];
	unsigned int number;
	int priority;
	unsigned int serves;
} places[BW_HOOKS_PER_FAMILY] = {
	{ { arrive4, arrive6 },	  NF_INET_PRE_ROUTING, FIRST,	      ADDRESSES },
	{ { deliver, deliver },	  NF_INET_LOCAL_IN,    LAST,	      NAMES | LATE_SOURCES },
	{ { leave4, leave6 },	  NF_INET_FORWARD,     LAST,	      ADDRESSES | NAMES },
	{ { mark_own, mark_own }, NF_INET_LOCAL_OUT,   BEFORE_MANGLE, MARKS },
	{ { leave4, leave6 },	  NF_INET_LOCAL_OUT,   LAST,	      ADDRESSES | NAMES },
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
