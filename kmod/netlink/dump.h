/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The commands that read lists back. No lock is held while the reader takes its time. They may use
 * the reserve of memory, so that lists can be shown and saved when they have filled the rest.
 */
#ifndef BLOOMWALL_NETLINK_DUMP_H
#define BLOOMWALL_NETLINK_DUMP_H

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

/* name may be NULL. */
int bw_dump_start(struct bw_net *bw, struct netlink_callback *cb, u8 command, const char *name,
		  struct netlink_ext_ack *extack);
int bw_dump_next(struct sk_buff *skb, struct netlink_callback *cb);
int bw_dump_done(struct netlink_callback *cb);

/* Queues a message with room for that many bytes of attributes, which the caller puts. */
struct sk_buff *bw_dump_message(struct bw_dump *dump, size_t size);

/* stats.c: the messages of GET, for one list or with NULL for all. */
int bw_dump_stats(struct bw_dump *dump, struct bw_net *bw, const struct bw_list *only);

/* dump_content.c: the next SECTION and RECORDS. False at the end. */
bool bw_dump_content(struct bw_dump *dump, struct sk_buff *skb);

#endif
