// SPDX-License-Identifier: GPL-2.0-only
#include <linux/in.h>

#include "match.h"
#include "netlink.h"
#include "protect.h"

struct connection {
	struct bw_item peer, local;
	struct bloomwall_ports peer_port, local_port;
	const char *interface;
};

static bool read_end(const struct nlattr *nest, int address_type, int port_type,
		     struct bw_item *item, struct bloomwall_ports *ports)
{
	const struct nlattr *address = nla_find_nested(nest, address_type);
	const struct nlattr *port = nla_find_nested(nest, port_type);

	if (!address || !port || !bw_is_address_size(nla_len(address)))
		return false;
	*item = bw_address_item(nla_data(address), nla_len(address));
	*ports = (struct bloomwall_ports){ IPPROTO_TCP, nla_get_u16(port) };
	return true;
}

static bool read_connection(const struct nlattr *nest, struct connection *connection)
{
	const struct nlattr *interface = nla_find_nested(nest, BLOOMWALL_A_INTERFACE);

	connection->interface = interface ? nla_data(interface) : NULL;
	return read_end(nest, BLOOMWALL_A_SOURCE, BLOOMWALL_A_SOURCE_PORT, &connection->peer,
			&connection->peer_port) &&
	       read_end(nest, BLOOMWALL_A_DESTINATION, BLOOMWALL_A_DESTINATION_PORT,
			&connection->local, &connection->local_port);
}

static bool blocked_at(struct bw_query *query, const struct connection *connection,
		       enum bw_stage stage)
{
	bool reply = stage == BW_DESTINATION;

	query->stage = stage;
	query->origin = (struct bw_origin){
		.client = reply ? &connection->local : &connection->peer,
		.receiver = stage == BW_LATE_SOURCE ? &connection->local : NULL,
		.interface = connection->interface,
		.port = reply ? &connection->peer_port : &connection->local_port,
		.own = reply,
	};
	return bw_list_blocks(bw_query_decide(query, NULL));
}

/* One bit for each case that fails: this connection or a new one, now or when pauses end. */
static unsigned int failures(const struct bw_snapshot *snapshot,
			     const struct connection *connection)
{
	struct bw_query query = { .snapshot = snapshot, .item = connection->peer };
	unsigned int failed = 0, i;

	rcu_read_lock();
	bw_query_begin(&query);
	for (i = 0; i < 4; i++) {
		query.syn = i & 1;
		query.ignore_pause = i & 2;
		if (blocked_at(&query, connection, BW_SOURCE) ||
		    blocked_at(&query, connection, BW_LATE_SOURCE) ||
		    blocked_at(&query, connection, BW_DESTINATION))
			failed |= BIT(i);
	}
	rcu_read_unlock();
	return failed;
}

int bw_protect(const struct bw_snapshot *old, const struct bw_snapshot *new, struct genl_info *info)
{
	struct connection connection;
	const struct nlattr *nest;
	int left;

	nlmsg_for_each_attr(nest, info->nlhdr, GENL_HDRLEN, left) {
		if (!read_connection(nest, &connection))
			return bw_refuse(info->extack, -EINVAL,
					 "a connection to protect needs both addresses and ports");
		/* Loopback is never judged by address. */
		if (connection.interface && !strcmp(connection.interface, "lo"))
			continue;
		if (failures(new, &connection) & ~failures(old, &connection))
			return bw_refuse(info->extack, -EDEADLK,
					 "this would block the connection that it comes from");
		cond_resched();
	}
	return 0;
}
