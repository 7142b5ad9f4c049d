/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the names and URLs that packets ask for, has them judged, and acts on the verdict. */
#ifndef BLOOMWALL_PACKET_INSPECT_H
#define BLOOMWALL_PACKET_INSPECT_H

#include "lists/snapshot.h"
#include "packet/packet.h"

/*
 * Under RCU, once for each packet. Returns the hook's verdict: with NF_ACCEPT the packet may
 * have been rewritten, and with NF_STOLEN it is gone.
 */
unsigned int bw_inspect(struct bw_net *bw, struct sk_buff *skb, const struct nf_hook_state *state,
			const struct bw_snapshot *snapshot);

/*
 * Instead of that, for a packet whose destination is blocked: log lists still count its names,
 * and a drop list still asks for silence. Sends nothing, and the packet stays the caller's.
 */
bool bw_dropped_by_name(struct bw_net *bw, struct bw_packet *packet);

#endif
