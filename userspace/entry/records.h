/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries in a section's records, on their way to or from the kernel. */
#ifndef BLOOMWALL_ENTRY_RECORDS_H
#define BLOOMWALL_ENTRY_RECORDS_H

#include "core/util/entry.h"

/*
 * Receives a list's content, as runs of whole records with the sections in ascending order. It
 * returns 0 to continue, -1 after reporting an error, or 1 to stop early.
 */
typedef int bw_records_fn(void *context, unsigned int section, const void *records, size_t len);

/* A run of whole records of one section. */
struct bw_records {
	unsigned int section;
	const u8 *bytes;
	size_t len;
};

/**
 * bw_records_next() - take the first record off a run
 * @run: the records that are left
 * @entry: receives the entry, whose key points into the run
 *
 * Return: 1, 0 at the end, or -1 after reporting an invalid record.
 */
int bw_records_next(struct bw_records *run, struct bw_entry *entry);

#endif
