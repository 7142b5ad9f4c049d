/* SPDX-License-Identifier: GPL-2.0-only */
/* The netfilter hooks, of which only those that the lists need are registered. */
#ifndef BLOOMWALL_PACKET_HOOKS_H
#define BLOOMWALL_PACKET_HOOKS_H

#include <linux/netfilter.h>

struct bw_net;
struct bw_snapshot;

#define BW_HOOKS_PER_FAMILY 5

struct bw_hooks {
	struct nf_hook_ops ops[2 * BW_HOOKS_PER_FAMILY];	/* priv is set while registered */
};

/* Registers what a snapshot needs, before it is published. If that fails, trim. */
int bw_hooks_extend(struct bw_net *bw, const struct bw_snapshot *snapshot);

/* Unregisters what a snapshot does not need. */
void bw_hooks_trim(struct bw_net *bw, const struct bw_snapshot *snapshot);

#endif
