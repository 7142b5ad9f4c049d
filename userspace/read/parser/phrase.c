// SPDX-License-Identifier: GPL-2.0-only
#include "read/parser/phrase.h"
#include "read/parser/vocabulary.h"

#define WORDS_MAX 12

static bool is_letter(char c)
{
	return bw_lower(c) >= 'a' && bw_lower(c) <= 'z';
}

/* Removes the next word. A capital after a small letter starts a new word: "allowedHosts". */
static bool take_word(struct bw_span *text, struct bw_word *word)
{
	size_t len = 0;

	while (text->len && !is_letter(*text->text))
		*text = bw_span_from(*text, 1);
	for (; len < text->len && is_letter(text->text[len]); len++)
		if (len && text->text[len] < 'a' && text->text[len - 1] >= 'a')
			break;
	*word = bw_word_find(bw_span_first(*text, len));
	*text = bw_span_from(*text, len);
	return len;
}

struct bw_phrase bw_phrase_read(struct bw_span text)
{
	bool negated = false, threat = false, together = !bw_span_has(text, '/');
	struct bw_phrase phrase = {};
	enum bw_word_class first = BW_WORD_OTHER, previous = BW_WORD_OTHER;
	const char *start = text.text;
	struct bw_word word;

	together &= !bw_span_contains(text, " and ") && !bw_span_has(text, '&');
	while (phrase.words < WORDS_MAX && take_word(&text, &word)) {
		enum bw_word_class class = word.class;
		struct bw_span read = { start, text.text - start };
		bool allows;

		if (class == BW_WORD_POSITIVE) {
			phrase.false_positive = previous == BW_WORD_FALSE;
			class = phrase.false_positive ? BW_WORD_HARMLESS : BW_WORD_OTHER;
		}
		/* "White list" is as clear as "whitelist". */
		phrase.definite |= previous == BW_WORD_HARMLESS && phrase.words == 1 &&
				   bw_span_chop(&read, "list");
		previous = class;
		allows = class >= BW_WORD_ALLOW_LIST && class <= BW_WORD_HARMLESS;
		if (negated && (allows || class == BW_WORD_BLOCK)) {
			class = allows ? BW_WORD_BLOCK : BW_WORD_ALLOW_LIST;
			allows = !allows;
			negated = false;
		}
		if (!phrase.words++) {
			first = class;
			phrase.may_be_name = word.in_names;
		}
		phrase.allows |= allows;
		phrase.blocks |= class == BW_WORD_BLOCK;
		phrase.definite |= class == BW_WORD_ALLOW_LIST || class == BW_WORD_ALLOWED ||
				   class == BW_WORD_BLOCK;
		if (class != BW_WORD_FILLER)
			phrase.at_edge = class == BW_WORD_ALLOW_LIST || class == BW_WORD_ALLOWED ||
					 first == BW_WORD_ALLOWED;
		phrase.ends |= class == BW_WORD_END;
		phrase.routes |= class == BW_WORD_ROUTE;
		phrase.mentions |= class == BW_WORD_SENTENCE;
		phrase.others += class == BW_WORD_OTHER || class == BW_WORD_ROUTE;
		negated |= class == BW_WORD_NOT;
		threat |= class == BW_WORD_THREAT;
	}
	phrase.others += negated + (phrase.words == WORDS_MAX);
	/* "Blocklist exceptions" are allowed, and so are "allowed ads". */
	if (phrase.allows && together)
		phrase.blocks = false;
	phrase.blocks |= threat && !phrase.allows && !negated;
	return phrase;
}

/* Most notes are ruled out by their start: a date, a ticket number or an unknown word. */
static bool may_be_verdict(struct bw_span text)
{
	struct bw_word word;

	for (size_t at = 0; at < min_t(size_t, text.len, 8); at++)
		if (bw_is_digit(text.text[at]))
			return false;
	return take_word(&text, &word) && word.class != BW_WORD_OTHER &&
	       word.class != BW_WORD_SENTENCE && !bw_span_opens(text, ".");
}

static bool only_allows(struct bw_phrase phrase)
{
	return phrase.allows && !phrase.blocks && !phrase.others && !phrase.mentions;
}

bool bw_phrase_allows(struct bw_span text)
{
	return may_be_verdict(text) && only_allows(bw_phrase_read(text));
}

bool bw_comment_allows(struct bw_span text)
{
	struct bw_phrase phrase;

	if (!may_be_verdict(text))
		return false;
	phrase = bw_phrase_read(text);
	return only_allows(phrase) && (phrase.definite || phrase.false_positive);
}

bool bw_phrase_blocks(struct bw_span text)
{
	struct bw_phrase phrase;

	if (!may_be_verdict(text))
		return false;
	phrase = bw_phrase_read(text);
	return phrase.blocks && !phrase.allows && !phrase.others && !phrase.mentions;
}
