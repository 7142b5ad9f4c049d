/* SPDX-License-Identifier: GPL-2.0-only */
/* Receiving an event for each match. */
#ifndef BLOOMWALL_NETLINK_WATCH_H
#define BLOOMWALL_NETLINK_WATCH_H

#include "netlink/check.h"

struct bw_event {
	u64 lost;			/* events that were not sent, just before this one */
	bool has_match;			/* if false, only lost is valid */
	struct bw_match match;
	u64 time;			/* Unix time in nanoseconds */
	u8 protocol;
	struct bw_address source, destination;
	bool has_ports;
	u16 source_port, destination_port;
	struct bw_request request;	/* empty if an address matched */
	enum bloomwall_seen_in seen_in;
};

/**
 * bw_watch_start() - subscribe to events
 * @kernel: the connection
 *
 * After it returns, every match is sent as an event or is counted as lost.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_watch_start(struct bw_kernel *kernel);

/**
 * bw_watch() - receive events
 * @kernel: the connection
 * @each: is called with each event. A result other than 0 stops the call.
 * @context: is passed to @each
 *
 * Return: that result, or -1 after reporting an error, such as the removal of the module.
 */
int bw_watch(struct bw_kernel *kernel, int (*each)(void *context, const struct bw_event *event),
	     void *context);

#endif
