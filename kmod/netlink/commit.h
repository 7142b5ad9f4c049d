/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns a change into the next snapshot. Whatever can fail is done before the one swap. */
#ifndef BLOOMWALL_NETLINK_COMMIT_H
#define BLOOMWALL_NETLINK_COMMIT_H

#include "netlink/change.h"

int bw_commit(struct bw_net *bw, struct bw_change *change, struct genl_info *info);

/* The work of bw->expiry. */
void bw_commit_expiry(struct work_struct *work);

/* Frees every list, as the namespace or the module goes. */
void bw_commit_free_all(struct bw_net *bw);

#endif
