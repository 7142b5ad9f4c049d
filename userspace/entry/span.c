// SPDX-License-Identifier: GPL-2.0-only
#include "entry/span.h"

#define BLANKS " \t\r\n\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct bw_span bw_span_trim_any(struct bw_span span)
{
	do {
		span = bw_span_from(span, bw_span_within(span, BLANKS));
	} while (bw_span_eat(&span, BW_NO_BREAK_SPACE) || bw_span_eat(&span, BYTE_ORDER_MARK));
	do {
		while (span.len && bw_is_one_of(span.text[span.len - 1], BLANKS))
			span.len--;
	} while (bw_span_chop(&span, BW_NO_BREAK_SPACE));
	return span;
}

struct bw_span bw_span_word(struct bw_span *span)
{
	struct bw_span first = *span;

	for (size_t at = 0; at < span->len; at += 8) {
		u64 word = bw_word_at(bw_span_bytes(*span), at, span->len), low = word & ~BW_TOPS;
		u64 blanks = ~word & (bw_word_equals(low, ' ') | bw_word_equals(low, '\t'));

		if (blanks) {
			first.len = at + __ffs64(blanks) / 8;
			break;
		}
	}
	/* With one blank stepped over, there is seldom anything left to trim. */
	*span = bw_span_trim(bw_span_from(*span, first.len + (first.len < span->len)));
	return first;
}

bool bw_span_among(struct bw_span span, const char *words)
{
	if (!span.len)
		return false;
	/* Only the words that have the right first letter are compared. */
	for (const char *word = words; (word = strchr(word, bw_lower(*span.text))) && *word; word++)
		if ((word == words || word[-1] == ' ') && strcspn(word, " ") == span.len &&
		    !strncasecmp(word, span.text, span.len))
			return true;
	return false;
}

bool bw_span_number(struct bw_span span, u64 *number)
{
	u64 sum = 0;

	for (size_t at = 0; at < span.len; at++)
		if (!bw_is_digit(span.text[at]) || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, span.text[at] - '0', &sum))
			return false;
	if (span.len)
		*number = sum;
	return span.len;
}
