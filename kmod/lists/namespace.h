/* SPDX-License-Identifier: GPL-2.0-only */
/* What each network namespace holds. */
#ifndef BLOOMWALL_LISTS_NAMESPACE_H
#define BLOOMWALL_LISTS_NAMESPACE_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <net/net_namespace.h>

#include "netlink/watch.h"
#include "packet/hooks.h"

struct bw_net {
	struct bw_snapshot __rcu *snapshot;	/* never NULL */
	struct bw_inspector *inspector;		/* there while a snapshot has names */
	struct net *net;

	struct mutex lock;			/* guards writes, from snapshot to reassembles */
	struct bw_added *added;			/* there while a snapshot has added entries */
	struct delayed_work expiry;
	struct bw_hooks hooks;
	bool reassembles;

	spinlock_t changes_lock;		/* guards changes */
	struct list_head changes;		/* begun and not yet committed */

	struct bw_watch watch;
};

struct bw_net *bw_net_of(const struct net *net);

int bw_net_init(void);
void bw_net_exit(void);

#endif
