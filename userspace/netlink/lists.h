/* SPDX-License-Identifier: GPL-2.0-only */
/* The lists that the kernel holds: their settings, their figures and their entries. */
#ifndef BLOOMWALL_NETLINK_LISTS_H
#define BLOOMWALL_NETLINK_LISTS_H

#include "core/util/entry.h"
#include "netlink/kernel.h"

enum bw_setting {
	BW_SET_ACTION = 1 << 0,		/* with its mark and mask */
	BW_SET_SIDE = 1 << 1,
	BW_SET_INVERT = 1 << 2,
	BW_SET_INTERFACES = 1 << 3,
	BW_SET_PORTS = 1 << 4,
	BW_SET_CLIENTS = 1 << 5,
	BW_SET_EXCEPT_CLIENTS = 1 << 6,
	BW_SET_EXEMPT = 1 << 7,
	BW_SET_PAUSE = 1 << 8,
	BW_SET_ALL = (1 << 9) - 1,
};

struct bw_prefixes {
	unsigned int count;
	struct bloomwall_prefix items[BLOOMWALL_MAX_SETTINGS];
};

/* Zeroed, it changes nothing. */
struct bw_list_settings {
	unsigned int named;		/* enum bw_setting: which of the rest mean anything */
	enum bloomwall_action action;
	u32 mark, mark_mask;
	enum bloomwall_side side;
	bool invert;
	u64 pause;			/* milliseconds, 0 or BLOOMWALL_PAUSE_FOR_EVER */
	struct {
		unsigned int count;
		struct bloomwall_interface items[BLOOMWALL_MAX_SETTINGS];
	} interfaces;
	struct {
		unsigned int count;
		struct bloomwall_ports items[BLOOMWALL_MAX_SETTINGS];
	} ports;
	struct bw_prefixes clients, except_clients, exempt;
};

struct bw_list_info {
	char name[BLOOMWALL_MAX_LIST_NAME + 1];
	struct bw_list_settings settings;	/* all named */
	u64 loaded_at, content_id;
	struct bloomwall_counts loaded, added;
	u64 memory, packets, bytes;
	struct bloomwall_fill fill;	/* zero without a filter */
	size_t filter_len;		/* of its FILTER section; 0 unless it is approximate */
	u8 *filter;
};

struct bw_counter {
	char name[64];
	u64 packets;
};

/* One generation of a namespace. */
struct bw_lists {
	u64 memory;
	struct bloomwall_fill fill;	/* the filter that exact lists share; zero without names */
	struct bw_counter *counters;	/* packets that were not inspected, by cause */
	size_t counter_count;
	struct bw_list_info *items;		/* in name order */
	size_t count;
};

/* Gets every list, or else the one that is named, which must exist. */
int bw_lists_get(struct bw_kernel *kernel, const char *name, struct bw_lists *lists);
int bw_lists_fetch(const char *name, struct bw_lists *lists);	/* over a connection of its own */
void bw_lists_free(struct bw_lists *lists);

/* Fails unless there is such a list. A refused change cannot say which list it missed. */
int bw_list_require(struct bw_kernel *kernel, const char *name);

/* NULL, and no message, if there is none of that name. */
const struct bw_list_info *bw_lists_find(const struct bw_lists *lists, const char *name);

/*
 * A callback returns 0 to go on, -1 after reporting an error, or 1 when it has seen enough. After
 * a dump that was stopped, the connection is good only for closing.
 */
typedef int bw_records_fn(void *context, unsigned int section, const void *records, size_t len);
typedef int bw_added_fn(void *context, const struct bw_entry *entry, u64 milliseconds);

/* What one load put in, as bw_change_data() takes it. content_id may be NULL. */
int bw_dump_loaded(struct bw_kernel *kernel, const char *name, u64 *content_id,
		   bw_records_fn *each, void *context);

/* What was added, in no order, with the time left; 0 is for ever. */
int bw_dump_added(struct bw_kernel *kernel, const char *name, bw_added_fn *each, void *context);

#endif
