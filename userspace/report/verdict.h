/* SPDX-License-Identifier: GPL-2.0-only */
/* The words and JSON for an answer, shared by everything that looks items up or watches. */
#ifndef BLOOMWALL_REPORT_VERDICT_H
#define BLOOMWALL_REPORT_VERDICT_H

#include "netlink/check.h"
#include "util/json.h"

/* Each of these takes NULL for an unlisted item. */
const char *bw_verdict_name(const struct bw_match *match);	/* blocked, unlisted... */

/* {"item", "verdict", "list", "entry"} */
json_t *bw_verdict_json(const char *item, size_t len, const struct bw_match *match);

#endif
