/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The last download of each source. A list is loaded from all of its sources at once, so when one
 * changes, the others come from here.
 */
#ifndef BLOOMWALL_UPDATE_CACHE_H
#define BLOOMWALL_UPDATE_CACHE_H

#include <jansson.h>

/*
 * Brings a list's copy of a URL up to date, and returns {"path", "digest"} for it, or for a source
 * that is a path already. downloads is the object in which the list remembers what servers said.
 */
json_t *bw_cache_refresh(const char *list, const char *source, json_t *downloads);

/* Renames the copies that the first release made, on disk and in both parts of a feed's memo. */
void bw_cache_upgrade(const char *list, json_t *downloads, json_t *files);

/* Makes the next requests unconditional. */
void bw_cache_distrust(json_t *downloads);

/* Deletes the list's copies of all but these sources. Either may be NULL. */
void bw_cache_prune(const char *list, const json_t *sources, json_t *downloads);

#endif
