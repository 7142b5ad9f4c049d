/* SPDX-License-Identifier: GPL-2.0-only */
/* From FILE operands, text or compiled, to the sections of uapi/bloomwall.h. */
#ifndef BLOOMWALL_INPUT_SOURCE_H
#define BLOOMWALL_INPUT_SOURCE_H

#include "entry/records.h"
#include "read/read.h"

/* All zeros is the default. */
struct bw_source {
	struct bw_read_options read;
	double rate;		/* --approximate; 0 for an exact list */
	u64 capacity;		/* -n; 0 to count the entries first */

	/* No flag of bw_source_argp sets the rest. */
	bool force;		/* take input that is empty or mostly unreadable */
	bool may_be_empty;	/* take the former alone */
	bool allow;		/* a FILE of nothing but exceptions is read as entries */

	/*
	 * If set, is asked before a single IPv6 address enters a filter, from which it could not be
	 * cut. One that it turns down stays exact, in the IPV6 section. Several threads may ask.
	 */
	bool (*keep6)(void *context, struct bw_ip6 address);
	void *keep6_context;

	char *const *labels;	/* if set, one for each FILE, to be shown in its place */

	/* If set, these hear what the sections cannot tell. Several threads may call the second. */
	void (*file_read)(void *listener, const struct bw_summary *summary);
	void (*filtered)(void *listener, const struct bw_entry *entry);
	void *listener;
};

/* The same by long name. Returns 1, 0 without a message if there is no such flag, or -1. */
int bw_source_set(struct bw_source *source, const char *key, const char *value);

/*
 * Reads the FILEs and calls each() with runs of whole records, sections ascending. It may fail
 * after some calls. summary is overwritten, for bw_summary_print(); a compiled file that is the
 * only FILE passes through as it is, and leaves summary->files 0.
 */
int bw_source_read(const struct bw_source *source, char *const *files, size_t count,
		   bw_records_fn *each, void *context, struct bw_summary *summary);

#endif
