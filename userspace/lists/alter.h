/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes that bring no entries: the same flags or settings for several lists at once. */
#ifndef BLOOMWALL_LISTS_ALTER_H
#define BLOOMWALL_LISTS_ALTER_H

#include "netlink/change.h"

/*
 * Makes that change to each named list, or without names to every list, all or nothing. Unless
 * forced, it does not block our SSH connection. Returns an exit status.
 */
int bw_alter_lists(char *const *names, size_t count, struct bw_list_change change, bool force);

#endif
