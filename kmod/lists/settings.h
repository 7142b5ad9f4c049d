/* SPDX-License-Identifier: GPL-2.0-only */
/* What a list does, and which traffic it is narrowed to. */
#ifndef BLOOMWALL_LISTS_SETTINGS_H
#define BLOOMWALL_LISTS_SETTINGS_H

#include <net/netlink.h>

#include "core/set/content.h"

/* In the order of their attributes. */
enum bw_array {
	BW_INTERFACES,
	BW_PORTS,
	BW_CLIENTS,
	BW_EXCEPT_CLIENTS,
	BW_SPARED,
	BW_ARRAYS
};

/* Never changed once made. */
struct bw_settings {
	u32 size;
	u32 mark, mask;
	u8 action;
	u8 side;
	bool invert;
	bool narrowed;			/* by an array other than BW_SPARED */
	u16 ends[BW_ARRAYS];		/* of each array in items */
	u8 items[];
};

/* Where a lookup comes from. What is NULL is taken to meet the settings. */
struct bw_origin {
	const struct bw_item *client;
	const struct bw_item *receiver;	/* if it is known whom a listed source is answering */
	const char *interface;
	const char *vrf;		/* the VRF of that interface, if it is in one */
	const struct bloomwall_ports *port;
	bool own;			/* this machine sent it */
	bool own_dns;			/* and it is a DNS question */
};

int bw_settings_validate(struct nlattr **attrs, struct netlink_ext_ack *extack);

/*
 * old, which is NULL for a new list, with the settings that attrs names. That is old itself if
 * they change nothing, and NULL if there is no memory. Free it with kfree().
 */
struct bw_settings *bw_settings_merge(struct bw_settings *old, struct nlattr **attrs);

int bw_settings_put(struct sk_buff *skb, const struct bw_settings *settings);

bool bw_settings_admit(const struct bw_settings *settings, const struct bw_origin *origin);

/* Whether an inverted list leaves that address alone. */
bool bw_settings_spare(const struct bw_settings *settings, const struct bw_item *address);

static inline unsigned int bw_array_size(const struct bw_settings *settings, enum bw_array array)
{
	return settings->ends[array] - (array ? settings->ends[array - 1] : 0);
}

#endif
