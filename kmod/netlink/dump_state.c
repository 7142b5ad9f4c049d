// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/dump_state.h"

void bw_dump_make_room(struct netlink_callback *cb, size_t size)
{
	cb->min_dump_alloc = max_t(u32, cb->min_dump_alloc, nlmsg_total_size(GENL_HDRLEN + size));
}

struct sk_buff *bw_dump_message(struct bw_dump *dump, size_t size)
{
	struct sk_buff *skb = alloc_skb(size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);

	if (skb) {
		skb_reserve(skb, round_down(skb_tailroom(skb) - size, NLA_ALIGNTO));
		bw_dump_make_room(dump->cb, skb_tailroom(skb));
		__skb_queue_tail(&dump->messages, skb);
	}
	return skb;
}
