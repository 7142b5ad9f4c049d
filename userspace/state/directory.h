/* SPDX-License-Identifier: GPL-2.0-only */
/* Each network namespace has its own lists, so it has its own directories too. */
#ifndef BLOOMWALL_STATE_DIRECTORY_H
#define BLOOMWALL_STATE_DIRECTORY_H

#include <limits.h>

#include "core/util/shim.h"

enum bw_directory {
	BW_DIRECTORY_STATE,	/* /var/lib/bloomwall in the main namespace */
	BW_DIRECTORY_RUN,	/* /run/bloomwall */
	BW_DIRECTORY_CACHE,	/* /var/cache/bloomwall */
};

struct bw_path {
	char text[PATH_MAX + 64];
};

struct bw_path bw_directory_path(enum bw_directory directory, const char *file);
int bw_directory_create(enum bw_directory directory);

/* Whether this namespace has no name by which to find its state after a reboot. */
bool bw_namespace_is_unnamed(void);

/* A number that no other namespace has until the next boot. Inode numbers are used again. */
u64 bw_namespace_cookie(void);

/* Creates a directory, unless it exists. Returns 0, or -1 after reporting an error. */
int bw_make_directory(const char *path, mode_t mode);

#endif
