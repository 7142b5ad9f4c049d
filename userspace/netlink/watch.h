/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches as they happen. */
#ifndef BLOOMWALL_NETLINK_WATCH_H
#define BLOOMWALL_NETLINK_WATCH_H

#include "netlink/check.h"

struct bw_event {
	u64 lost;			/* events that were not sent, just before this one */
	bool has_match;			/* without one, only lost means anything */
	struct bw_match match;
	u64 time;			/* Unix time in nanoseconds */
	u8 protocol;
	struct bw_address source, destination;
	bool has_ports;
	u16 source_port, destination_port;
	struct bw_request request;	/* empty if an address matched */
	enum bloomwall_seen_in seen_in;
};

/* Every match from its return on is an event, or is counted as lost. */
int bw_watch_start(struct bw_kernel *kernel);

/* Calls back until the callback returns other than 0, which is the result, or the module goes. */
int bw_watch(struct bw_kernel *kernel, int (*each)(void *context, const struct bw_event *event),
	     void *context);

#endif
