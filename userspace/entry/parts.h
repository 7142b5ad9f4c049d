/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsers for each kind of entry, for formats that say which kind comes next. */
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

/**
 * bw_parse_addresses() - parse an address, a prefix, an address with a netmask, or a range
 * @text: the text. A single address may have a port.
 * @parsed: receives the entry
 *
 * Return: BW_OK, or the reason for the failure. After BW_BAD_SYNTAX, the text may still be a name
 * or a URL.
 */
enum bw_parse_error bw_parse_addresses(struct bw_span text, struct bw_parsed *parsed);

/**
 * bw_parse_address() - parse exactly one address, without a port
 * @text: the text
 * @entry: receives the entry
 *
 * Return: whether the text is valid.
 */
bool bw_parse_address(struct bw_span text, struct bw_entry *entry);

/**
 * bw_parse_name() - parse a name of one or more labels
 * @text: the text
 * @exact: whether the entry leaves out the subdomains
 * @parsed: receives the entry
 *
 * Return: BW_OK, or the reason why the text is not valid. Nothing is reported.
 */
enum bw_parse_error bw_parse_name(struct bw_span text, bool exact, struct bw_parsed *parsed);

/**
 * bw_parse_url() - parse a URL, with or without its scheme
 * @text: the text
 * @parsed: receives the entry
 *
 * Return: BW_OK, or the reason why the text is not valid. Nothing is reported.
 */
enum bw_parse_error bw_parse_url(struct bw_span text, struct bw_parsed *parsed);

/**
 * bw_parse_any() - parse any kind of entry
 * @text: trimmed text, which may be defanged or start with "@@"
 * @parsed: receives the entry, with entry.exception set
 *
 * Return: BW_OK, or the reason why the text is not valid. Nothing is reported.
 */
enum bw_parse_error bw_parse_any(struct bw_span text, struct bw_parsed *parsed);

/**
 * bw_refang() - undo "[.]", "(dot)" and similar marks, which make a link safe to click
 * @text: the text
 * @room: receives the result. It needs as many bytes as the text, and may be the text itself.
 *
 * Return: the result.
 */
struct bw_span bw_refang(struct bw_span text, char *room);

/**
 * bw_parse_request() - like bw_canon_url(), but convert a Unicode host and check the port
 * @text: the URL
 * @request: receives the result
 * @buffer: receives the bytes of the request's key
 *
 * Return: BW_OK, or the reason why the text is not valid. Nothing is reported.
 */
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
