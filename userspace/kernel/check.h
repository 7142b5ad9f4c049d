/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the kernel which lists match an address, name or URL. */
#ifndef BLOOMWALL_KERNEL_CHECK_H
#define BLOOMWALL_KERNEL_CHECK_H

#include "kernel/kernel.h"
#include "text/text.h"

struct bw_match {
	const char *list;
	enum bloomwall_action action;
	bool decides, added;
	enum bloomwall_waiver waived;	/* 0 if the list matches */
	bool has_entry;			/* an inverted list has none */
	struct bw_entry entry;
};

/*
 * Returns the number of matches: the one that decides, if any does, and then with all the
 * others. All that they point to lasts until the connection's next call. client may be NULL.
 */
int bw_kernel_check(struct bw_kernel *kernel, const struct bw_question *question,
		    const struct bw_address *client, bool all, const struct bw_match **matches);

#endif
