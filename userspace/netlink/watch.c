// SPDX-License-Identifier: GPL-2.0-only
#include <sys/socket.h>

#include "core/util/key.h"
#include "netlink/netlink.h"
#include "netlink/watch.h"
#include "util/util.h"

/* A second's events may come in one burst, and the default buffer holds about a hundred. */
#define BUFFER_BYTES (4 << 20)

struct watcher {
	u16 family;
	int (*each)(void *context, const struct bw_event *event);
	void *context;
};

int bw_watch_start(struct bw_kernel *kernel)
{
	int on = 1, controller = GENL_ID_CTRL, bytes = BUFFER_BYTES;

	/* This fails only without privileges, and the request below reports that. */
	setsockopt(mnl_socket_get_fd(kernel->socket), SOL_SOCKET, SO_RCVBUFFORCE, &bytes,
		   sizeof(bytes));

	/*
	 * The module counts events that do not fit the socket. The controller reports its removal.
	 */
	if (mnl_socket_setsockopt(kernel->socket, NETLINK_NO_ENOBUFS, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(kernel->socket, NETLINK_ADD_MEMBERSHIP, &controller,
				  sizeof(controller)))
		return bw_error("cannot subscribe to the kernel's events: %m; try again");
	bw_start_request(kernel, BLOOMWALL_CMD_WATCH, 0, NULL);
	return bw_exchange(kernel, NULL, NULL);
}

static void read_address(const struct nlattr *attribute, struct bw_address *address)
{
	address->len = bw_attribute_copy(attribute, address->bytes, sizeof(address->bytes));
}

static void read_request(const struct nlattr *attribute, struct bw_request *request)
{
	struct bw_key key = { mnl_attr_get_payload(attribute), mnl_attr_get_payload_len(attribute) };

	*request = (struct bw_request){ key.bytes, bw_key_host_len(key), key.len };
}

static int hand_over(const struct watcher *watcher, const struct nlattr *const *of)
{
	struct bw_match_room room;
	struct bw_event event = {
		.lost = bw_attribute_number(of[BLOOMWALL_A_LOST]),
		.has_match = of[BLOOMWALL_A_MATCH],
		.time = bw_attribute_number(of[BLOOMWALL_A_TIME]),
		.protocol = bw_attribute_number(of[BLOOMWALL_A_PROTOCOL]),
		.has_ports = of[BLOOMWALL_A_SOURCE_PORT],
		.source_port = bw_attribute_number(of[BLOOMWALL_A_SOURCE_PORT]),
		.destination_port = bw_attribute_number(of[BLOOMWALL_A_DESTINATION_PORT]),
		.seen_in = bw_attribute_number(of[BLOOMWALL_A_SEEN_IN]),
	};

	read_address(of[BLOOMWALL_A_SOURCE], &event.source);
	read_address(of[BLOOMWALL_A_DESTINATION], &event.destination);
	if (event.has_match)
		bw_match_read(of[BLOOMWALL_A_MATCH], &event.match, &room);
	if (of[BLOOMWALL_A_KEY])
		read_request(of[BLOOMWALL_A_KEY], &event.request);
	return watcher->each(watcher->context, &event);
}

static int take_message(void *context, const struct nlmsghdr *message)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);
	const struct watcher *watcher = context;
	struct bw_attributes attributes;

	bw_attributes_of(message, &attributes);
	if (message->nlmsg_type == watcher->family && header->cmd == BLOOMWALL_CMD_EVENT)
		return hand_over(watcher, attributes.of);
	if (message->nlmsg_type == GENL_ID_CTRL && header->cmd == CTRL_CMD_DELFAMILY &&
	    bw_attribute_number(attributes.of[CTRL_ATTR_FAMILY_ID]) == watcher->family)
		return bw_error("the module was removed; load it, and run this command again");
	return 0;
}

int bw_watch(struct bw_kernel *kernel, int (*each)(void *context, const struct bw_event *event),
	     void *context)
{
	struct watcher watcher = { kernel->family, each, context };

	return bw_listen(kernel, take_message, &watcher);
}
