/* SPDX-License-Identifier: GPL-2.0-only */
/* Making one list what its section says, or undoing a section that is gone. */
#ifndef BLOOMWALL_UPDATE_FEED_H
#define BLOOMWALL_UPDATE_FEED_H

#include "update/config.h"

enum bw_outcome {
	BW_FEED_FAILED = -1,
	BW_FEED_UNCHANGED,
	BW_FEED_LOADED,
	BW_FEED_REMOVED,
	BW_FEED_KEPT,		/* its section is gone, but the list stays as it is */
};

/* Replaces the first release's checksums in a memo by digests. Returns whether it changed. */
bool bw_feed_upgrade(const char *name, json_t *memo);

/* memo is that of the feed's status. force loads it even if unchanged, and past every guard. */
enum bw_outcome bw_feed_refresh(const struct bw_feed *feed, json_t *memo, bool force);
enum bw_outcome bw_feed_undo(const char *name, const json_t *memo, bool force);

#endif
