// SPDX-License-Identifier: GPL-2.0-only
#include "report/verdict.h"

const char *bw_verdict_name(const struct bw_match *match)
{
	if (!match || match->waived)
		return "unlisted";
	if (bw_match_blocks(match))
		return "blocked";
	if (match->action == BLOOMWALL_ALLOW)
		return "allowed";
	return match->action == BLOOMWALL_MARK ? "marked" : "logged";
}

json_t *bw_verdict_json(const char *item, size_t len, const struct bw_match *match)
{
	char room[BW_TEXT_MAX];

	return json_pack("{s:o, s:s, s:o, s:o}", "item", bw_json_bytes(item, len),
			 "verdict", bw_verdict_name(match),
			 "list", bw_json_text(match ? match->list : NULL),
			 "entry", bw_json_text(bw_match_entry(match, room)));
}
