/* SPDX-License-Identifier: GPL-2.0-only */
/* The netfilter hooks. Only those that the lists need are registered. */
#ifndef BLOOMWALL_PACKET_HOOKS_H
#define BLOOMWALL_PACKET_HOOKS_H

#include "lists/snapshot.h"

int bw_hooks_register(struct bw_net *bw, const struct bw_snapshot *snapshot);
void bw_hooks_unregister_unused(struct bw_net *bw, const struct bw_snapshot *snapshot);

#endif
