/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading files into a set, or into a function that is not thread-safe. */
#ifndef BLOOMWALL_INPUT_COLLECT_H
#define BLOOMWALL_INPUT_COLLECT_H

#include "read/read.h"

typedef int bw_take_fn(void *context, const struct bw_entry *entry);

/* A bw_take_fn whose context is a struct bw_set. */
int bw_take_into_set(void *set, const struct bw_entry *entry);

/**
 * bw_input_lists() - pass every entry of some files to a function
 * @paths: the files
 * @nr_paths: their number
 * @options: how to read them
 * @take: receives each entry. Several threads may parse, but only one at a time calls it.
 * @context: is passed to @take
 * @total: receives the summary of all the files
 *
 * A file in which most lines are unreadable is an error.
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_input_lists(char *const *paths, unsigned int nr_paths, const struct bw_read_options *options,
		   bw_take_fn *take, void *context, struct bw_summary *total);

/* The same for one file. It adds to total and does not overwrite it. */
int bw_input_list(const char *path, const struct bw_read_options *options, bw_take_fn *take,
		  void *context, struct bw_summary *total);

/**
 * bw_set_read() - read files into a new set
 * @paths: the files
 * @nr_paths: their number
 * @options: how to read them
 * @summary: receives the summary of all the files
 *
 * Return: the set, or NULL after reporting an error.
 */
struct bw_set *bw_set_read(char *const *paths, unsigned int nr_paths,
			   const struct bw_read_options *options, struct bw_summary *summary);

#endif
