/* SPDX-License-Identifier: GPL-2.0-only */
/* Each kind of entry from text, for readers whose format says which kind comes next. */
#ifndef BLOOMWALL_ENTRY_PARTS_H
#define BLOOMWALL_ENTRY_PARTS_H

#include "entry/span.h"
#include "entry/text.h"

/* The caller sets buffer. The parsers set the rest, and entry.exception only where stated. */
struct bw_parsed {
	struct bw_entry entry;
	bool from_url;
	struct bw_key_buffer *buffer;
};

/*
 * An address with or without a port, a prefix, an address and mask, or a range. BW_BAD_SYNTAX
 * means that the text may still be something else.
 */
enum bw_parse_error bw_parse_addresses(struct bw_span text, struct bw_parsed *parsed);

/* Whether the text is one bare address. */
bool bw_parse_address(struct bw_span text, struct bw_entry *entry);

/* A name of one label or more, and nothing else. */
enum bw_parse_error bw_parse_name(struct bw_span text, bool exact, struct bw_parsed *parsed);

enum bw_parse_error bw_parse_url(struct bw_span text, struct bw_parsed *parsed);

/* Any of them, in trimmed text, which may be defanged. It sets entry.exception. */
enum bw_parse_error bw_parse_any(struct bw_span text, struct bw_parsed *parsed);

/*
 * Undoes "[.]", "(dot)", "[:]" and the like, with which reports make an entry harmless to click.
 * The result is in room, which has as many bytes as the text and may be the same place.
 */
struct bw_span bw_refang(struct bw_span text, char *room);

/* As bw_canon_url() into the buffer, but for a Unicode host too, and with a check of the port. */
enum bw_parse_error bw_parse_request(struct bw_span text, struct bw_request *request,
				     struct bw_key_buffer *buffer);

/* Whether a name has a single label. */
static inline bool bw_key_is_word(struct bw_key key)
{
	const u8 *dot = memchr(key.bytes, '.', key.len);

	return dot + 1 == key.bytes + key.len || dot[1] <= BLOOMWALL_KEY_QUERY;
}

static inline bool bw_key_is_exact(struct bw_key key)
{
	return key.bytes[key.len - 1] == BLOOMWALL_KEY_EXACT;
}

#endif
