/* SPDX-License-Identifier: GPL-2.0-only */
/* The packets that make a blocked client fail at once. */
#ifndef BLOOMWALL_REPLY_H
#define BLOOMWALL_REPLY_H

#include <linux/percpu.h>
#include <linux/sched.h>

#include "packet.h"

/* Tells the sender, by a TCP reset or ICMP prohibited, unless nothing may answer that packet. */
void bw_reject(struct bw_packet *packet);

DECLARE_PER_CPU(struct task_struct *, bw_replier);

/*
 * A reply passes the output hooks before its sender returns. It needs no mark for coming back in
 * over loopback, where addresses are not judged, since it asks for no name.
 */
static inline bool bw_is_own_reply(const struct sk_buff *skb)
{
	return this_cpu_read(bw_replier) == current;
}

#endif
