/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the names and URLs that packets ask for, has them judged, and acts on the verdict. */
#ifndef BLOOMWALL_PACKET_INSPECT_H
#define BLOOMWALL_PACKET_INSPECT_H

#include "packet/packet.h"

struct bw_inspector;
struct bw_net;

int bw_inspect_init(void);
void bw_inspect_exit(void);

/* May sleep. NULL if there is no memory. */
struct bw_inspector *bw_inspector_new(void);

/* May sleep. No packet may still be using it. NULL is ignored. */
void bw_inspector_free(struct bw_inspector *inspector);

size_t bw_inspector_bytes(const struct bw_inspector *inspector);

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
