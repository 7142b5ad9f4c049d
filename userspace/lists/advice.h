/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices for a change that went through, but may not do what its author expects. The change
 * stands whether or not they can be worked out, so they return nothing.
 */
#ifndef BLOOMWALL_LISTS_ADVICE_H
#define BLOOMWALL_LISTS_ADVICE_H

#include "lists/entries.h"

/* Entries that get a notice each. */
#define BW_NOTICES 10

/* Names every list that still blocks any of the entries. */
void bw_advise_on_deleted(struct bw_kernel *kernel, const struct bw_entries *entries);

/* For the first few: exceptions that another list blocks, and entries under an exception. */
void bw_advise_on_added(struct bw_kernel *kernel, const char *list,
			const struct bw_entries *entries);

/* If the list is paused, is inverted and holds one family alone, or allows only one way. */
void bw_advise_on_list(struct bw_kernel *kernel, const char *list);

#endif
