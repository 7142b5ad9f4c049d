/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The last download of each source. A list is loaded from all of its sources at once, so when one
 * changes, the others come from here.
 */
#ifndef BLOOMWALL_UPDATE_CACHE_H
#define BLOOMWALL_UPDATE_CACHE_H

#include <jansson.h>

json_t *bw_cache_refresh(const char *list, const char *source, json_t *downloads);
void bw_cache_upgrade(const char *list, json_t *downloads, json_t *files);
void bw_cache_distrust(json_t *downloads);
void bw_cache_prune(const char *list, const json_t *sources, json_t *downloads);

#endif
