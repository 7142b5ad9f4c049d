/* SPDX-License-Identifier: GPL-2.0-only */
/* The whole of `load`: from files, through the cuts and the guards, into the kernel. */
#ifndef BLOOMWALL_LISTS_LOAD_H
#define BLOOMWALL_LISTS_LOAD_H

#include "input/source.h"
#include "lists/counters.h"
#include "lists/settings.h"

struct bw_load {
	const char *list;
	char **files;
	size_t file_count;
	struct bw_list_settings settings;
	struct bw_source source;
	bool force, include_local;
	u64 content_id;			/* 0 for a random one */

	/* If set, has the last word before the commit. It refuses by returning bw_error(). */
	int (*guard)(void *context, const struct bw_counters *counters);
	void *context;
};

/*
 * Takes any of those flags by its long name; one without an argument takes yes or no. value must
 * outlive the load. Returns 1, 0 without a message if there is no such flag, or -1.
 */
int bw_load_set(struct bw_load *load, const char *key, const char *value);

/* Loads the module if need be, and prints a summary. On failure the old content stays. */
int bw_load(const struct bw_load *load);

#endif
