/* SPDX-License-Identifier: GPL-2.0-only */
/* The text and JSON of a verdict, shared by every command that looks up or watches items. */
#ifndef BLOOMWALL_REPORT_VERDICT_H
#define BLOOMWALL_REPORT_VERDICT_H

#include "netlink/check.h"
#include "util/json.h"

const char *bw_verdict_name(const struct bw_match *match);
json_t *bw_verdict_json(const char *item, size_t len, const struct bw_match *match);

#endif
