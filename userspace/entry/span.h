/* SPDX-License-Identifier: GPL-2.0-only */
/* A pointer and a length into text that has no final zero, with helpers for parsers. */
#ifndef BLOOMWALL_ENTRY_SPAN_H
#define BLOOMWALL_ENTRY_SPAN_H

#include <strings.h>

#include "core/util/ascii.h"

#define BW_NO_BREAK_SPACE "\xc2\xa0"
#define BW_WIDE_SPACE "\xe3\x80\x80"
#define BW_WIDE_COMMA "\xef\xbc\x8c"

struct bw_span {
	const char *text;
	size_t len;
};

static inline struct bw_span bw_string_span(const char *string)
{
	return (struct bw_span){ string, strlen(string) };
}

static inline const u8 *bw_span_bytes(struct bw_span span)
{
	return (const u8 *)span.text;
}

static inline struct bw_span bw_span_first(struct bw_span span, size_t len)
{
	return (struct bw_span){ span.text, len };
}

static inline struct bw_span bw_span_from(struct bw_span span, size_t at)
{
	return (struct bw_span){ span.text + at, span.len - at };
}

static inline bool bw_span_has(struct bw_span span, char c)
{
	return memchr(span.text, c, span.len);
}

static inline bool bw_span_contains(struct bw_span span, const char *string)
{
	return memmem(span.text, span.len, string, strlen(string));
}

static inline bool bw_is_one_of(char c, const char *set)
{
	for (; *set; set++)
		if (c == *set)
			return true;
	return false;
}

/* How many of the first bytes are in the set, and how many are not. */
static inline size_t bw_span_within(struct bw_span span, const char *set)
{
	size_t at = 0;

	while (at < span.len && bw_is_one_of(span.text[at], set))
		at++;
	return at;
}

static inline size_t bw_span_until(struct bw_span span, const char *set)
{
	size_t at = 0;

	while (at < span.len && !bw_is_one_of(span.text[at], set))
		at++;
	return at;
}

static inline bool bw_span_opens(struct bw_span span, const char *set)
{
	return span.len && bw_is_one_of(*span.text, set);
}

/* The comparisons ignore case. Their strings are in lower case. */
static inline bool bw_span_starts(struct bw_span span, const char *string)
{
	for (size_t at = 0; string[at]; at++)
		if (at == span.len || bw_lower(span.text[at]) != (u8)string[at])
			return false;
	return true;
}

static inline bool bw_span_is(struct bw_span span, const char *string)
{
	return span.len == strlen(string) && bw_span_starts(span, string);
}

/* These remove the string from the start or from the end, if it is there. */
static inline bool bw_span_eat(struct bw_span *span, const char *string)
{
	if (!bw_span_starts(*span, string))
		return false;
	*span = bw_span_from(*span, strlen(string));
	return true;
}

static inline bool bw_span_chop(struct bw_span *span, const char *string)
{
	size_t len = strlen(string);

	if (span->len < len || !bw_span_starts(bw_span_from(*span, span->len - len), string))
		return false;
	span->len -= len;
	return true;
}

/* Removes the text up to and including the separator, or all of it. Returns the part before. */
static inline struct bw_span bw_span_cut(struct bw_span *span, char separator)
{
	const char *end = memchr(span->text, separator, span->len);
	struct bw_span first = bw_span_first(*span, end ? (size_t)(end - span->text) : span->len);

	*span = bw_span_from(*span, first.len + !!end);
	return first;
}

struct bw_span bw_span_trim_any(struct bw_span span);

/* Without blanks at either end, which include no-break spaces and stray byte-order marks. */
static inline struct bw_span bw_span_trim(struct bw_span span)
{
	if (!span.len || ((signed char)span.text[0] > ' ' &&
			  (signed char)span.text[span.len - 1] > ' '))
		return span;
	return bw_span_trim_any(span);
}

/**
 * bw_span_word() - remove the first word from trimmed text
 * @span: the text, which becomes the trimmed rest
 *
 * Return: the word.
 */
struct bw_span bw_span_word(struct bw_span *span);

/**
 * bw_span_among() - test whether text is one of several words
 * @span: the text, in any letter case
 * @words: the words, in lower case and separated by single spaces
 *
 * Return: whether it is one of them.
 */
bool bw_span_among(struct bw_span span, const char *words);

/**
 * bw_span_number() - parse a decimal number
 * @span: the text
 * @number: receives the number
 *
 * Return: whether the text has only digits, and the number fits in 64 bits.
 */
bool bw_span_number(struct bw_span span, u64 *number);

#endif
