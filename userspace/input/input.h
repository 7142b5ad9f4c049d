/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading FILE operands into anything that collects entries. */
#ifndef BLOOMWALL_INPUT_INPUT_H
#define BLOOMWALL_INPUT_INPUT_H

#include "read/read.h"

typedef int bw_take_fn(void *context, const struct bw_entry *entry);

/* One whose context is a set. */
int bw_take_into_set(void *set, const struct bw_entry *entry);

/*
 * As bw_read_file(), but it adds to a total, and refuses a FILE in which most lines are unreadable.
 * Several threads may parse, but only one at a time calls take().
 */
int bw_input_list(const char *path, const struct bw_read_options *options, bw_take_fn *take,
		  void *context, struct bw_summary *total);

/* The same for several FILEs, whose Adblock rules may cancel one another. It overwrites total. */
int bw_input_lists(char *const *paths, unsigned int nr_paths, const struct bw_read_options *options,
		   bw_take_fn *take, void *context, struct bw_summary *total);

/* Refuses operands that name standard input twice, since it can be read only once. */
int bw_input_check(char *const *paths, unsigned int nr_paths);

/* A new set of all the FILEs. A FILE in which most lines are unreadable is an error. */
struct bw_set *bw_set_read(char *const *paths, unsigned int nr_paths,
			   const struct bw_read_options *options, struct bw_summary *summary);

#endif
