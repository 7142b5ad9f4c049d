/* SPDX-License-Identifier: GPL-2.0-only */
/* Looking up addresses, names and URLs in the kernel's lists, or in files instead. */
#ifndef BLOOMWALL_LOOKUP_H
#define BLOOMWALL_LOOKUP_H

#include "netlink/check.h"
#include "read/read.h"

/* If all is zero, the kernel's lists are used. Each file is a block list, named by its path. */
struct bw_lookup_options {
	char *files[BLOOMWALL_MAX_LISTS];
	size_t file_count;
	char *lists[BLOOMWALL_MAX_LISTS];	/* if there are any, only these are used */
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

/* A lookup may be used by only one thread at a time. */
struct bw_lookup;

/**
 * bw_lookup_open() - connect to the kernel, or open the files
 * @options: which lists to use; text files are read now, and compiled files are mapped
 *
 * Return: the lookup, or NULL after reporting.
 */
struct bw_lookup *bw_lookup_open(const struct bw_lookup_options *options);

/**
 * bw_lookup_clone() - make a lookup for another thread, without reading the files again
 * @first: shares its files with the clone, so close the clone before it
 *
 * Return: the clone, or NULL after reporting.
 */
struct bw_lookup *bw_lookup_clone(const struct bw_lookup *first);

/**
 * bw_lookup_close() - free a lookup
 * @lookup: the lookup, or NULL
 */
void bw_lookup_close(struct bw_lookup *lookup);

/**
 * bw_lookup_check() - find the lists that match an address, name or URL
 * @lookup: the lookup
 * @question: what to look up
 * @traffic: as for bw_kernel_check_traffic(); files ignore it
 * @all: also return the matches that do not decide
 * @matches: receives the matches, which are valid until the next call
 *
 * Return: the number of matches, or -1 after reporting, as for a damaged part of a compiled file.
 */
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
