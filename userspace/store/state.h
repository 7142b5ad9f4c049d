/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving the kernel's lists and bringing them back. docs/files.md has the format and the rules. */
#ifndef BLOOMWALL_STORE_STATE_H
#define BLOOMWALL_STORE_STATE_H

#include "core/shim.h"

#define BW_STATE_DIRECTORY "/var/lib/bloomwall"
#define BW_RUN_DIRECTORY "/run/bloomwall"

/* path is a file, a directory, or NULL for BW_STATE_DIRECTORY. */
int bw_save(const char *path);
int bw_restore(const char *path);

/*
 * A save that nobody asked for. With the module absent, or after a restore that failed or was
 * skipped, it succeeds and writes nothing.
 */
int bw_save_auto(void);

/* Succeeds and does nothing if nothing was saved, or if bw_switched_off(). */
int bw_restore_at_boot(void);

#endif
