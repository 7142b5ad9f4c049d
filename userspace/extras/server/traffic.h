/* SPDX-License-Identifier: GPL-2.0-only */
/* Which traffic a proxy or a web server means when it asks about an item. */
#ifndef BLOOMWALL_EXTRAS_SERVER_TRAFFIC_H
#define BLOOMWALL_EXTRAS_SERVER_TRAFFIC_H

#include "netlink/check.h"

/* What a request says in addition to the item. Each string may be NULL. */
struct bw_traffic_hints {
	const char *client;		/* an address */
	const char *port;		/* 443, tcp/443, udp/53 or any */
	const char *side;		/* a value of --match */
	enum bloomwall_side lone_address;	/* the side of an address with no port and no URL */
};

/**
 * bw_traffic_of_item() - work out the client, side and port of a lookup
 * @item: text that bw_parse_question() has accepted
 * @len: its length
 * @question: the result of that call
 * @hints: these override what the item implies
 * @traffic: the result
 *
 * A URL or HOST:PORT is a destination, with that TCP port or its scheme's. An item that has
 * neither a port nor a scheme goes to port 80 or 443.
 *
 * Return: 0, or -1 after reporting a hint that cannot be read.
 */
int bw_traffic_of_item(const char *item, size_t len, const struct bw_question *question,
		       const struct bw_traffic_hints *hints, struct bw_check_traffic *traffic);

#endif
