/* SPDX-License-Identifier: GPL-2.0-only */
/* What a few words of English, such as a heading or a note, say about blocking. */
#ifndef BLOOMWALL_READ_PARSER_PHRASE_H
#define BLOOMWALL_READ_PARSER_PHRASE_H

#include "entry/span.h"

struct bw_phrase {
	bool allows, blocks;	/* both, if it names the two and they do not belong together */
	bool definite;		/* by a word such as "whitelist", and not one such as "safe" */
	bool false_positive;
	bool at_edge;		/* that word is the last, or is the first and an adjective */
	bool may_be_name;	/* it starts like "Trusted Shops" or "Unblocked games" */
	bool ends;		/* "end of ..." */
	bool routes;		/* "proxy", "direct" */
	bool mentions;		/* it has a word of a sentence, such as "see" or "was" */
	unsigned int words;
	unsigned int others;	/* words that say nothing about blocking, and are not just filling */
};

/* Anything but a letter ends a word. Only the first few words are looked at. */
struct bw_phrase bw_phrase_read(struct bw_span text);

/* Whether the text says so, and nothing else: "do not block", "(whitelisted)", "DENY". */
bool bw_phrase_allows(struct bw_span text);
bool bw_phrase_blocks(struct bw_span text);

/* The same, but "# bypass" or "# safe" is only a tag. */
bool bw_comment_allows(struct bw_span text);

#endif
