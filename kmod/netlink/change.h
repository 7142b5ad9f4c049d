/* SPDX-License-Identifier: GPL-2.0-only */
/* A change from BEGIN until COMMIT: checked and built aside, under no lock. */
#ifndef BLOOMWALL_NETLINK_CHANGE_H
#define BLOOMWALL_NETLINK_CHANGE_H

#include <net/genetlink.h>

#include "lists/list.h"

struct bw_net;

/* One ADD or DEL, whose records are known to be valid. */
struct bw_batch {
	struct list_head link;
	bool delete;
	size_t len;
	u8 records[];
};

/* What happens to one list. */
struct bw_step {
	struct list_head link;
	const char *name;
	u32 flags;
	struct bw_content_builder *builder;	/* with F_LOAD, until the step is closed */
	struct bw_loaded *loaded;		/* from then until the list takes it */
	struct list_head batches;
	struct nlattr *attrs[__BLOOMWALL_A_COUNT];
	u8 message[];				/* a copy of LIST's attributes */
};

struct bw_change {
	struct list_head link;
	u32 portid;
	struct list_head steps;
	unsigned int step_count;
	size_t adds, deletes;
	bool flushes;
	bool grows;				/* it has had DATA or ADD */
	bool has_keys;
};

/* Any of the commands from BEGIN to ABORT. */
int bw_change_command(struct bw_net *bw, struct genl_info *info);

void bw_change_abandon(struct bw_net *bw, u32 portid);
void bw_change_abandon_all(struct bw_net *bw);

#endif
