/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding addresses, prefixes and ranges in any text. */
#ifndef BLOOMWALL_ENTRY_SCAN_H
#define BLOOMWALL_ENTRY_SCAN_H

#include "entry/span.h"
#include "entry/text.h"

/* The longest match: more than a range, or an address and its mask, can take. */
#define BW_SCAN_MAX 256

/**
 * bw_scan_address() - find the next address, prefix or range
 * @text: the text to search
 * @at: the offset at which to start. It moves past the match, or to at least @limit.
 * @limit: a match must start before this offset
 * @entry: receives the match
 *
 * Return: BW_OK, BW_NO_ADDRESS if there is no match, or the reason why the match is invalid.
 */
enum bw_parse_error bw_scan_address(struct bw_span text, size_t *at, size_t limit,
				    struct bw_entry *entry);

/* Whether --format scan would find an address in the text. */
bool bw_scan_would_help(struct bw_span text);

#endif
