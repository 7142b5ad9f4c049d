/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one loop that reads the files of a command. source.h puts its entries into a sorted set
 * or a Bloom filter, for loading. collect.h passes them to the commands that work on sets.
 */
#ifndef BLOOMWALL_INPUT_INPUT_H
#define BLOOMWALL_INPUT_INPUT_H

#include "read/read.h"

struct bw_input {
	char *const *paths;
	char *const *labels;		/* if set, one for each file, shown instead of its path */
	unsigned int nr_paths;
	struct bw_read_options options;
	bool is_allow_list;		/* a file of only Adblock exceptions gives entries */
	bool force;			/* accept a file in which most lines are unreadable */
	const char *force_advice;	/* if set, it ends the error about such a file */

	/* One for each thread. The first also receives the Adblock rules, after the last file. */
	const struct bw_sink *sinks;
	unsigned int nr_sinks;

	/* Is called after each file, and may change its summary. It returns 0 or -1. */
	int (*end_file)(void *context, struct bw_summary *summary);
	void *context;
};

/**
 * bw_input_read() - read files, and pass their entries to the sinks
 * @input: the files and the sinks
 * @total: receives the summary of all the files
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_input_read(const struct bw_input *input, struct bw_summary *total);

/**
 * bw_input_check() - refuse operands that name standard input twice
 * @paths: the files
 * @nr_paths: their number
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_input_check(char *const *paths, unsigned int nr_paths);

#endif
