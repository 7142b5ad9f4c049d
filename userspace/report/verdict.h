/* SPDX-License-Identifier: GPL-2.0-only */
/* The words and JSON for an answer, shared by everything that looks items up or watches. */
#ifndef BLOOMWALL_REPORT_VERDICT_H
#define BLOOMWALL_REPORT_VERDICT_H

#include "netlink/check.h"
#include "util/json.h"

/* The match that speaks for an item among a lookup's, or NULL if it is unlisted. */
static inline const struct bw_match *bw_deciding(const struct bw_match *matches, int count)
{
	return count > 0 && matches->decides ? matches : NULL;
}

/* Each of these takes NULL for an unlisted item. */
bool bw_match_blocks(const struct bw_match *match);
const char *bw_verdict_name(const struct bw_match *match);	/* blocked, unlisted... */

/* The entry's text in room, or NULL if there is none. */
const char *bw_match_entry(const struct bw_match *match, char room[BW_TEXT_MAX]);

/* {"item", "verdict", "list", "entry"} */
json_t *bw_verdict_json(const char *item, size_t len, const struct bw_match *match);

#endif
