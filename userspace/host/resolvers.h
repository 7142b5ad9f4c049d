/* SPDX-License-Identifier: GPL-2.0-only */
/* The DNS servers that this machine uses, directly or through a local resolver. */
#ifndef BLOOMWALL_HOST_RESOLVERS_H
#define BLOOMWALL_HOST_RESOLVERS_H

#include "entry/text.h"

typedef void bw_address_fn(void *context, const struct bw_address *address);
typedef void bw_name_fn(void *context, const struct bw_request *name);

/**
 * bw_each_resolver() - find the servers of resolv.conf, dnsmasq, Unbound and systemd-resolved
 * @address: called with each address, local ones and duplicates too
 * @name: called with each name by which a server is reached, as for DNS over TLS
 * @context: for both
 *
 * A daemon's usual files are read even if it is not running, since it may be about to start.
 * What cannot be read is skipped without a message.
 */
void bw_each_resolver(bw_address_fn *address, bw_name_fn *name, void *context);

#endif
