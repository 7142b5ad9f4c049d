/* SPDX-License-Identifier: GPL-2.0-only */
/* Asking the kernel's lists, or files in their place, about addresses, names and URLs. */
#ifndef BLOOMWALL_LOOKUP_H
#define BLOOMWALL_LOOKUP_H

#include "netlink/check.h"
#include "read/read.h"

/* All zeros asks the kernel. Each FILE is a list that blocks, named as it was given. */
struct bw_lookup_options {
	char *files[BLOOMWALL_MAX_LISTS];
	size_t file_count;
	char *lists[BLOOMWALL_MAX_LISTS];	/* if there are any, only these are asked */
	size_t list_count;
	struct bw_read_options read;
};

/**
 * bw_lookup_validate() - check that each name in --use-list could be a list
 * @options: the parsed flags
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_lookup_validate(const struct bw_lookup_options *options);

/* One serves one thread at a time. */
struct bw_lookup;

/* Text is read now, and a compiled file is mapped. */
struct bw_lookup *bw_lookup_open(const struct bw_lookup_options *options);

/* Cheaply, one more for another thread. It shares the files, so close it before the first. */
struct bw_lookup *bw_lookup_clone(const struct bw_lookup *first);

/* NULL is ignored. */
void bw_lookup_close(struct bw_lookup *lookup);

/* As bw_kernel_check_traffic(). Meeting a damaged part of a compiled file is an error. */
int bw_lookup_check(struct bw_lookup *lookup, const struct bw_question *question,
		    const struct bw_check_traffic *traffic, bool all,
		    const struct bw_match **matches);

/**
 * bw_lookup_require_lists() - fail if the last check missed a list that --use-list names
 * @lookup: on which bw_lookup_check() has just succeeded, by asking the other lists
 *
 * Return: 0, or -1 after naming the list.
 */
int bw_lookup_require_lists(const struct bw_lookup *lookup);

#endif
