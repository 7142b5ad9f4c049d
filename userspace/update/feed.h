/* SPDX-License-Identifier: GPL-2.0-only */
/* Loading one list as its section says, and undoing that when the section is removed. */
#ifndef BLOOMWALL_UPDATE_FEED_H
#define BLOOMWALL_UPDATE_FEED_H

#include "update/config.h"

enum bw_outcome {
	BW_FEED_FAILED = -1,
	BW_FEED_UNCHANGED,
	BW_FEED_LOADED,
	BW_FEED_REMOVED,
	BW_FEED_KEPT,		/* its section was removed, but the list stays as it is */
};

bool bw_feed_upgrade(const char *name, json_t *memo);
enum bw_outcome bw_feed_refresh(const struct bw_feed *feed, json_t *memo, bool force);
enum bw_outcome bw_feed_undo(const char *name, const json_t *memo, bool force);

#endif
