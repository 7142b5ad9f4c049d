/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries in a section's records, on their way to or from the kernel. */
#ifndef BLOOMWALL_ENTRY_RECORDS_H
#define BLOOMWALL_ENTRY_RECORDS_H

#include "core/util/entry.h"

/* bw_record_read(), which reports a bad record. */
int bw_entry_of_record(unsigned int section, const u8 *from, size_t len, struct bw_entry *entry);

/* Calls back with each of a run of records, until that returns other than 0. */
typedef int bw_entry_fn(void *context, const struct bw_entry *entry);
int bw_each_record(unsigned int section, const u8 *records, size_t len, bw_entry_fn *each,
		   void *context);

/*
 * Receives a list's content, as runs of whole records with the sections in ascending order. It
 * returns 0 to continue, -1 after reporting an error, or 1 to stop early.
 */
typedef int bw_records_fn(void *context, unsigned int section, const void *records, size_t len);

#endif
