/* SPDX-License-Identifier: GPL-2.0-only */
/* A cheap way to detect whether a namespace's lists have changed. */
#ifndef BLOOMWALL_NETLINK_GENERATION_H
#define BLOOMWALL_NETLINK_GENERATION_H

#include "netlink/kernel.h"

int bw_generation_fetch(u64 *generation);

#endif
