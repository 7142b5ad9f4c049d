/* SPDX-License-Identifier: GPL-2.0-only */
/* Saving the kernel's lists and bringing them back. docs/files.md has the format and the rules. */
#ifndef BLOOMWALL_STATE_STATE_H
#define BLOOMWALL_STATE_STATE_H

#include "core/util/shim.h"

/* Those of the main network namespace. bw_directory_path() has those of this one. */
#define BW_STATE_DIRECTORY "/var/lib/bloomwall"
#define BW_RUN_DIRECTORY "/run/bloomwall"

/* Lists whose names start with this last only while "update" runs, and are never saved. */
#define BW_UNSAVED_PREFIX "_update"

/* path is a file, a directory, or NULL for this namespace's directory. */
int bw_save(const char *path);
int bw_restore(const char *path);

/*
 * A save that nobody asked for. With the module absent, or after a restore that failed or was
 * skipped, it succeeds and writes nothing. After a partial restore it keeps what was not restored,
 * and resumes the lists that waited for one that has since been loaded.
 */
int bw_save_auto(void);

/* The same, but it verifies no content file, and writes nothing just because time has run out. */
int bw_save_changes(void);

/* Saves changes at that interval until SIGTERM or SIGINT, and then does bw_save_auto(). */
int bw_save_every(u64 milliseconds);

/*
 * Succeeds and does nothing if nothing was saved, or if bw_switched_off(). If it cannot restore
 * everything, it restores what it can and fails.
 */
int bw_restore_at_boot(void);

#endif
