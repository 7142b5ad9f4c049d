/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Matches the addresses and requests of packets, and counts and reports each match. The caller
 * holds rcu_read_lock().
 */
#ifndef BLOOMWALL_PACKET_VERDICT_H
#define BLOOMWALL_PACKET_VERDICT_H

#include "core/proto/parser.h"
#include "core/set/key_index.h"
#include "lists/match.h"
#include "packet/packet.h"

/* What becomes of a packet. A higher verdict overrides a lower one. */
enum bw_verdict {
	BW_PASS,
	BW_REJECT,	/* drop it, and tell its sender */
	BW_DROP,	/* drop it silently */
};

/* Returns the verdict of the list that decides. The list may be NULL. */
static inline enum bw_verdict bw_verdict_of(const struct bw_list *list)
{
	if (!bw_list_blocks(list))
		return BW_PASS;
	return list->settings->action == BLOOMWALL_DROP ? BW_DROP : BW_REJECT;
}

static inline bool bw_list_marks(const struct bw_list *list)
{
	return list && list->settings->action == BLOOMWALL_MARK;
}

static inline void bw_apply_mark(struct sk_buff *skb, const struct bw_list *list)
{
	skb->mark = (skb->mark & ~list->settings->mask) | (list->settings->mark & list->settings->mask);
}

const struct bw_list *bw_match_address(const struct bw_snapshot *snapshot, struct sk_buff *skb,
				       const struct nf_hook_state *state, enum bw_stage stage);

/* A quick test, which returns false for nearly every request that no list matches. */
static inline bool bw_may_match_request(const struct bw_snapshot *snapshot,
					const struct bw_request *request)
{
	return snapshot->any_unindexed[BW_KEY] || snapshot->added[BW_KEY] ||
	       (snapshot->keys && bw_key_index_lanes(snapshot->keys, request));
}

const struct bw_list *bw_match_request(const struct bw_packet *packet,
				       const struct bw_parser *parser);

bool bw_may_resolve_below(const struct bw_packet *packet, const struct bw_parser *parser);

#endif
