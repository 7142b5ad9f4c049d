/* SPDX-License-Identifier: GPL-2.0-only */
/* Verdicts on packets. Each counts its matches and reports them. All run under RCU. */
#ifndef BLOOMWALL_PACKET_VERDICT_H
#define BLOOMWALL_PACKET_VERDICT_H

#include <linux/skbuff.h>

#include "core/proto/parser.h"
#include "core/set/key_index.h"
#include "lists/match.h"
#include "packet/packet.h"

/* The list that decides on the address that the stage is about, or NULL. */
const struct bw_list *bw_judge_address(const struct bw_packet *packet, enum bw_stage stage);

/* False for nearly every request that no list matches, at less cost than judging it. */
static inline bool bw_suspects_request(const struct bw_snapshot *snapshot,
				       const struct bw_request *request)
{
	return snapshot->any_unindexed[BW_KEY] || snapshot->added[BW_KEY] ||
	       (snapshot->keys && bw_key_index_lanes(snapshot->keys, request));
}

const struct bw_list *bw_judge_request(struct bw_packet *packet, const struct bw_reader *reader);

/* False if no URL is listed on that host, so that its bare name gets the same verdict. */
bool bw_wants_url(const struct bw_snapshot *snapshot, const struct bw_request *host);

/* Whether a name under a blocked one may pass, which rules out NXDOMAIN (RFC 8020). */
bool bw_may_resolve_below(struct bw_packet *packet, const struct bw_reader *reader);

static inline void bw_apply_mark(struct sk_buff *skb, const struct bw_list *list)
{
	skb->mark = (skb->mark & ~list->settings->mask) | (list->settings->mark & list->settings->mask);
}

#endif
