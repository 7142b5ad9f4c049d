// SPDX-License-Identifier: GPL-2.0-only
#include "report/status.h"
#include "util/util.h"

int bw_status_show(const char *only, bw_status_printer *print)
{
	struct bw_status status = { .only = only };
	const struct bw_feed_status *feed;
	int result;

	/* That has been reported, and the kernel's figures are worth having without it. */
	if (bw_feed_statuses_read(&status.feeds))
		status.feeds = (struct bw_feed_statuses){};
	if (bw_attachments_get(&status.attachments))
		status.attachments.count = 0;
	feed = only ? bw_feed_status_find(&status.feeds, only) : NULL;
	result = bw_lists_fetch(only, &status.lists);
	if (!result)
		result = print(&status);
	else if (feed && feed->error)
		bw_notice("its last update failed: %s", feed->error);
	bw_lists_free(&status.lists);
	bw_feed_statuses_free(&status.feeds);
	return result ? BW_EXIT_ERROR : 0;
}
