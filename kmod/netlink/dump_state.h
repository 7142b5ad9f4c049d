/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of one dump, and its queue of messages. */
#ifndef BLOOMWALL_NETLINK_DUMP_STATE_H
#define BLOOMWALL_NETLINK_DUMP_STATE_H

#include <net/genetlink.h>

#include "core/set/key_set.h"
#include "lists/snapshot.h"

struct bw_dump {
	struct netlink_callback *cb;
	u8 command;
	struct sk_buff_head messages;	/* made at the start, and sent first */

	/* DUMP_ADDED makes more of them for each part of the entries, which it divides by hash. */
	struct bw_net *bw;
	u64 generation;			/* entries that arrive after it are left out */
	u32 part, parts;
	u8 slot;

	/* DUMP then goes through the content itself. */
	struct bw_loaded *loaded;
	unsigned int section;
	bool started;			/* on this section */
	bool pending;			/* entry is read and not yet sent */
	struct bw_entry entry;
	u64 offset;
	struct bw_keys_cursor keys;
};

/* Has netlink allocate buffers that can hold that many bytes of attributes. */
void bw_dump_make_room(struct netlink_callback *cb, size_t size);

/* Queues a message with room for that many bytes of attributes, which the caller puts. */
struct sk_buff *bw_dump_message(struct bw_dump *dump, size_t size);

#endif
