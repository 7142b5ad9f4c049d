/* SPDX-License-Identifier: GPL-2.0-only */
/* The reasons why a text gives no entry. */
#ifndef BLOOMWALL_ENTRY_PARSE_ERROR_H
#define BLOOMWALL_ENTRY_PARSE_ERROR_H

enum bw_parse_error {
	BW_OK,

	/* Unreadable: many of these mean that the file is not a list. */
	BW_BAD_SYNTAX,
	BW_BAD_ADDRESS,
	BW_BAD_PREFIX,
	BW_BAD_RANGE,
	BW_BAD_NAME,
	BW_BAD_URL,
	BW_BAD_ENCODING,
	BW_BAD_COLUMN,
	BW_BARE_WORD,
	BW_TRAILING_TEXT,
	BW_NOT_ONE_ADDRESS,
	BW_LONG_LINE,
	BW_GLUED,
	BW_UNKNOWN_RULE,
	BW_BAD_RECORD,

	/* Unsupported: the line is understood, but an entry cannot express it. */
	BW_LONG_NAME,
	BW_FIRST_UNSUPPORTED = BW_LONG_NAME,
	BW_LONG_URL,
	BW_DEEP_URL,
	BW_WILDCARD,
	BW_UNANCHORED,
	BW_REGEX,
	BW_COSMETIC,
	BW_MODIFIER,
	BW_NARROW_RULE,
	BW_WIDE_EXCEPTION,
	BW_INSIDE_EXCEPTION,
	BW_KEYWORD,
	BW_UNCLEAR,
	BW_OTHER_TYPE,
	BW_BEFORE_HEADING,
	BW_NO_ENTRY,
	BW_OTHER_KEY,
	BW_EVERYTHING,
	BW_SETTING,
	BW_NEEDS_ICU,

	/* Understood, and meant to block nothing. */
	BW_LOCAL_NAME,
	BW_FIRST_HARMLESS = BW_LOCAL_NAME,
	BW_REAL_ADDRESS,
	BW_NOT_BLOCKING,
	BW_COMMENTED_OUT,
	BW_BADFILTER,
	BW_CANCELLED,
	BW_ALLOWED,
	BW_DISABLED,
	BW_NO_ADDRESSES,
	BW_NO_ADDRESS,
	BW_NR_PARSE_ERRORS
};

/**
 * bw_parse_error_text() - describe a parse error
 * @reason: the error
 *
 * Return: a phrase such as "not a valid address", with advice if there is any.
 */
const char *bw_parse_error_text(enum bw_parse_error reason);

#endif
