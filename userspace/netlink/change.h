/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One atomic change: begin, then for each list bw_change_list() and any data, adds and deletes,
 * then commit. Records are gathered into large messages, so a refusal may be reported by a later
 * call than the one that caused it. After a failure, close the connection or begin again.
 */
#ifndef BLOOMWALL_NETLINK_CHANGE_H
#define BLOOMWALL_NETLINK_CHANGE_H

#include <net/if.h>

#include "netlink/lists.h"

struct bw_list_change {
	const char *name;
	u32 flags;				/* enum bloomwall_flag */
	const struct bw_list_settings *settings;	/* those that it names; may be NULL */
	u64 loaded_at, content_id;		/* with BLOOMWALL_F_LOAD; 0 for the default */
};

/* A TCP connection to this machine that a change must not cut off. */
struct bw_connection {
	size_t address_len;			/* 4 or 16 */
	u8 source[16], destination[16];
	u16 source_port, destination_port;
	char interface[IF_NAMESIZE];		/* empty if unknown */
};

struct bw_timed_entry {
	struct bw_entry entry;
	u64 milliseconds;			/* that it has to live; 0 is for ever */
};

int bw_change_begin(struct bw_kernel *kernel);
int bw_change_list(struct bw_kernel *kernel, const struct bw_list_change *change);

/* Any number of whole records, from one to gigabytes of them. Sections ascend. */
int bw_change_data(struct bw_kernel *kernel, unsigned int section, const void *records, size_t len);

/* A range of addresses goes as its fewest prefixes. 0 milliseconds is for ever. */
int bw_change_add(struct bw_kernel *kernel, const struct bw_entry *entry, u64 milliseconds);

/* Deletes keys and prefixes, and sets present[i] if entries[i] had been added. */
int bw_change_del(struct bw_kernel *kernel, const struct bw_timed_entry *entries, size_t count,
		  bool *present);

/* protect may be NULL if count is 0. */
int bw_change_commit(struct bw_kernel *kernel, const struct bw_connection *protect, size_t count);

#endif
