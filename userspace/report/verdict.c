// SPDX-License-Identifier: GPL-2.0-only
#include "report/verdict.h"

/**
 * bw_verdict_name() - get the word for a verdict
 * @match: the match, or NULL for an unlisted item
 *
 * Return: "unlisted", "blocked", "allowed", "marked" or "logged".
 */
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

/**
 * bw_verdict_json() - describe a verdict in JSON
 * @item: the item, as it was given
 * @len: its length
 * @match: the match, or NULL for an unlisted item
 *
 * Return: a new object with "item", "verdict", "list" and "entry", or NULL if there is no memory.
 */
json_t *bw_verdict_json(const char *item, size_t len, const struct bw_match *match)
{
	char room[BW_TEXT_MAX];

	return json_pack("{s:o, s:s, s:o, s:o}", "item", bw_json_bytes(item, len),
			 "verdict", bw_verdict_name(match),
			 "list", bw_json_text(match ? match->list : NULL),
			 "entry", bw_json_text(bw_match_entry(match, room)));
}
