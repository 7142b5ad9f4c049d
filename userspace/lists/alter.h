/* SPDX-License-Identifier: GPL-2.0-only */
/* Changing the flags or settings of several lists at once, with no new entries. */
#ifndef BLOOMWALL_LISTS_ALTER_H
#define BLOOMWALL_LISTS_ALTER_H

#include "netlink/change.h"

/**
 * bw_alter_lists() - make the same change to several lists, in one commit
 * @names: the lists
 * @count: their number, or 0 for every list
 * @change: the change, without a name
 * @force: make it even if it blocks the user's SSH connection
 *
 * Return: an exit status.
 */
int bw_alter_lists(char *const *names, size_t count, struct bw_list_change change, bool force);

#endif
