/* SPDX-License-Identifier: GPL-2.0-only */
/* What this machine depends on, and no list may take from it by accident. */
#ifndef BLOOMWALL_HOST_HOST_H
#define BLOOMWALL_HOST_HOST_H

#include "netlink/change.h"
#include "netlink/check.h"

struct bw_upstream {
	const char *role;		/* "gateway" or "resolver" */
	struct bw_entry address;
};

/* The key of an exact name. */
struct bw_exact_name {
	u32 len;
	u8 key[BLOOMWALL_MAX_NAME + 2];
};

#define BW_MAX_RESOLVER_NAMES 32

/* Default gateways and resolvers, without those in the local ranges. */
struct bw_upstreams {
	unsigned int count;
	struct bw_upstream items[BLOOMWALL_MAX_SETTINGS];
	bool overflowed;
	/* The names by which resolvers are reached, as for DNS over TLS. They ascend. */
	unsigned int name_count;
	struct bw_exact_name names[BW_MAX_RESOLVER_NAMES];
};

int bw_upstreams_find(struct bw_upstreams *upstreams);

/**
 * bw_list_matches_upstream() - whether what was loaded into a list matches a gateway or resolver
 * @list: the list's name
 *
 * Return: true if it does, so that loading it again would exclude more.
 */
bool bw_list_matches_upstream(const char *list);

/**
 * bw_entry_of_address() - make the entry for a single address
 * @address: of either family
 *
 * Return: the entry.
 */
struct bw_entry bw_entry_of_address(const struct bw_address *address);

/* Commits, but unless forced, not if that would block an SSH connection that we are run from. */
int bw_commit_guarded(struct bw_kernel *kernel, bool force);

/* Calls back with the gateway of each default route, in every table. */
int bw_each_gateway(void (*each)(void *context, const struct bw_address *gateway), void *context);

/* The interface that leads to an address. name is left as it is if none does. */
void bw_interface_towards(const struct bw_address *address, char name[IF_NAMESIZE]);

#endif
