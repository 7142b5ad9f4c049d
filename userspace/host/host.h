/* SPDX-License-Identifier: GPL-2.0-only */
/* What a list must not block by accident: gateways, resolvers and the user's SSH connection. */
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
	/* The host names of resolvers, as used for DNS over TLS, in ascending order. */
	unsigned int name_count;
	struct bw_exact_name names[BW_MAX_RESOLVER_NAMES];
};

/**
 * bw_upstreams_find() - find this machine's default gateways and resolvers
 * @upstreams: receives them; if there are too many, a notice says so
 *
 * Return: 0, or -1 after reporting.
 */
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

/**
 * bw_commit_guarded() - commit a change, unless it would block the user's SSH connection
 * @kernel: has a change in progress
 * @force: commit without that check
 *
 * Return: the result of bw_change_commit().
 */
int bw_commit_guarded(struct bw_kernel *kernel, bool force);

/**
 * bw_each_gateway() - find the gateway of each default route, in every routing table
 * @each: called with each gateway, possibly more than once
 * @context: for @each
 *
 * Return: 0, or -1 after reporting.
 */
int bw_each_gateway(void (*each)(void *context, const struct bw_address *gateway), void *context);

/**
 * bw_interface_towards() - find the interface of the route to an address
 * @address: the destination
 * @name: receives the interface's name; it is not changed if there is no route
 */
void bw_interface_towards(const struct bw_address *address, char name[IF_NAMESIZE]);

#endif
