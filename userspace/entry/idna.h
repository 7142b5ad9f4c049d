/* SPDX-License-Identifier: GPL-2.0-only */
/* International domain names. */
#ifndef BLOOMWALL_ENTRY_IDNA_H
#define BLOOMWALL_ENTRY_IDNA_H

#include "entry/span.h"
#include "entry/text.h"

/* Four bytes of UTF-8 for each byte of the longest name. */
#define BW_UNICODE_MAX 1024

/*
 * A build without ICU cannot convert a name. The readers must still see it as a name, or they would
 * choose another format or column. So this text stands in for the characters that are not ASCII,
 * and an entry that has it is skipped at the point where it would be used.
 */
#define BW_IDNA_PLACEHOLDER "_-icu-_"

/**
 * bw_idna_to_ascii() - convert a name to Punycode, by UTS 46 as browsers apply it
 * @host: the name in UTF-8. On success it is changed to the result.
 * @ascii: room for the result
 *
 * Emoji, underscores, and hyphens in any place are allowed.
 *
 * Return: BW_OK, or why it is not a name.
 */
enum bw_parse_error bw_idna_to_ascii(struct bw_span *host, char ascii[BW_UNICODE_MAX]);

static inline bool bw_key_needs_icu(const u8 *key, u32 len)
{
#ifdef BLOOMWALL_MINIMAL
	return memmem(key, len, BW_IDNA_PLACEHOLDER, strlen(BW_IDNA_PLACEHOLDER));
#else
	(void)key;
	(void)len;
	return false;
#endif
}

static inline bool bw_entry_needs_icu(const struct bw_entry *entry)
{
	return entry->kind == BW_KEY && bw_key_needs_icu(entry->key.bytes, entry->key.len);
}

#endif
