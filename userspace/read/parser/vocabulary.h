/* SPDX-License-Identifier: GPL-2.0-only */
/* The English words that say whether entries are allowed or blocked, for all formats. */
#ifndef BLOOMWALL_READ_PARSER_VOCABULARY_H
#define BLOOMWALL_READ_PARSER_VOCABULARY_H

#include "entry/span.h"

/* What a word means in a heading, a comment or a note. */
enum bw_word_class {
	BW_WORD_OTHER,
	BW_WORD_ALLOW_LIST,	/* a noun or verb, such as "whitelist" */
	BW_WORD_ALLOWED,	/* an adjective, such as "permitted" */
	BW_WORD_HARMLESS,	/* it allows, but has other meanings too: "safe search" */
	BW_WORD_BLOCK,
	BW_WORD_THREAT,
	BW_WORD_NOT,
	BW_WORD_FALSE,		/* this and the next make "false positive" */
	BW_WORD_POSITIVE,
	BW_WORD_END,
	BW_WORD_ROUTE,		/* where a proxy sends traffic */
	BW_WORD_FILLER,		/* it may be in a heading, and changes nothing */
	BW_WORD_SENTENCE,	/* it shows that a comment is a sentence, and not a heading */
};

/* Where a word is a verdict in a table or document. Each scope includes those before it. */
enum bw_word_scope {
	BW_SCOPE_NONE,
	BW_SCOPE_ACTION,	/* as the value of an action */
	BW_SCOPE_KEY,		/* as a key, a column's heading or a file name */
	BW_SCOPE_CELL,		/* as the value of any field */
};

struct bw_word {
	enum bw_word_class class;
	enum bw_word_scope scope;
	bool in_names;		/* it also starts the names of products, as in "Trusted Shops" */
};

/**
 * bw_word_find() - look up one word, in any letter case
 * @text: the word
 *
 * Return: its meaning, which is all zeros for an unknown word.
 */
struct bw_word bw_word_find(struct bw_span text);

/* Whether the word blocks where its scope makes it a verdict. All other verdicts allow. */
static inline bool bw_word_blocks(struct bw_word word)
{
	return word.class == BW_WORD_BLOCK || word.class == BW_WORD_THREAT;
}

#endif
