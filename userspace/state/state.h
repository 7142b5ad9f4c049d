/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving the kernel's lists and bringing them back. docs/files.md has the format and the rules. */
#ifndef BLOOMWALL_STATE_STATE_H
#define BLOOMWALL_STATE_STATE_H

#include "core/util/shim.h"

/* Those of the main network namespace. bw_directory_path() has those of this one. */
#define BW_STATE_DIRECTORY "/var/lib/bloomwall"
#define BW_RUN_DIRECTORY "/run/bloomwall"

/* Each function returns 0, or -1 after reporting an error. */

/**
 * bw_save() - Save exactly the kernel's lists
 * @path: a file, a directory, or NULL for this namespace's directory
 */
int bw_save(const char *path);

/**
 * bw_restore() - Restore every saved list in one change, or else none
 * @path: as for bw_save()
 */
int bw_restore(const char *path);

/**
 * bw_save_auto() - Save the lists without losing anything that was not restored
 *
 * If the module is not loaded, or the last restore failed or was skipped, it succeeds and writes
 * nothing. After a partial restore it also resumes the lists that waited for a repaired one.
 */
int bw_save_auto(void);

/* The same, but it verifies no content file, and writes nothing just because an entry expired. */
int bw_save_changes(void);

/**
 * bw_save_every() - Save changes until SIGTERM or SIGINT, and then do bw_save_auto()
 * @milliseconds: the interval
 */
int bw_save_every(u64 milliseconds);

/**
 * bw_restore_at_boot() - Restore as much as possible, and fail if that is not everything
 *
 * It succeeds and does nothing if nothing was saved, or if bw_switched_off().
 */
int bw_restore_at_boot(void);

#endif
