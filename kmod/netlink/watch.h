/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends matches to the sockets that asked for them. */
#ifndef BLOOMWALL_NETLINK_WATCH_H
#define BLOOMWALL_NETLINK_WATCH_H

#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>

#include "uapi/bloomwall.h"

struct bw_list;
struct bw_net;
struct bw_query;

struct bw_watch {
	spinlock_t lock;		/* guards watchers, and what each has been sent */
	struct list_head watchers;
	struct delayed_work tick;
	/* Each action has its own allowance, so that a busy log list cannot hide a block. */
	atomic_t this_second[__BLOOMWALL_ACTION_COUNT];
	atomic_long_t held_back;
};

void bw_watch_init(struct bw_watch *watch);
void bw_watch_destroy(struct bw_watch *watch);

int bw_watch_subscribe(struct bw_net *bw, struct sk_buff *skb, struct genl_info *info);

/* Forgets the sockets that have been closed. */
void bw_watch_prune(struct bw_watch *watch);

static inline bool bw_watched(const struct bw_watch *watch)
{
	return !list_empty(&watch->watchers);
}

/* The query is about a packet, and that list matched it. */
void bw_watch_report(struct bw_watch *watch, const struct bw_query *query,
		     const struct bw_list *list);

#endif
