/* SPDX-License-Identifier: GPL-2.0-only */
/* What the words in headings, keys, cells and file names say about the entries near them. */
#ifndef BLOOMWALL_READ_FORMATS_TABLE_WORDS_H
#define BLOOMWALL_READ_FORMATS_TABLE_WORDS_H

#include "entry/span.h"

/* Where the fields of one row disagree, the greatest wins. */
enum bw_intent {
	BW_INTENT_NONE,
	BW_INTENT_BLOCK,
	BW_INTENT_UNCLEAR,
	BW_INTENT_OFF,			/* not to be blocked, but no exception either */
	BW_INTENT_ALLOW,
};

/* What the values under a heading are. */
enum bw_content_kind {
	BW_HOLDS_UNKNOWN,
	BW_HOLDS_NOTES,			/* never entries */
	BW_HOLDS_LINKS,			/* entries only if they are addresses */
	BW_HOLDS_LABELS,		/* "name": an entry only if there is no other */
	BW_HOLDS_LIST,			/* "items" */
	BW_HOLDS_INDICATORS,		/* this and the rest name the entries */
	BW_HOLDS_URLS,
	BW_HOLDS_NAMES,
	BW_HOLDS_ADDRESSES,
};

/* What a field says about the entry in its row. */
enum bw_field_role {
	BW_ROLE_NONE,
	BW_ROLE_ACTION,			/* "action" */
	BW_ROLE_STATUS,			/* "status", which may be a verdict or anything else */
	BW_ROLE_ON_FLAG,		/* "to_ids" */
	BW_ROLE_OFF_FLAG,		/* "disabled" */
	BW_ROLE_ALLOW_FLAG,		/* "whitelisted" */
	BW_ROLE_TYPE,
	BW_ROLE_FIRST,			/* of a range */
	BW_ROLE_LAST,
	BW_ROLE_MASK,
};

struct bw_heading {
	enum bw_content_kind holds;
	enum bw_field_role role;
	enum bw_intent intent;
};

/* What a type field, such as "ip-dst" or "sha256", says of its value. */
enum bw_value_type {
	BW_TYPE_UNKNOWN,
	BW_TYPE_NETWORK,
	BW_TYPE_URL,
	BW_TYPE_WITH_PORT,		/* "192.0.2.1|443" */
	BW_TYPE_PATTERN,
	BW_TYPE_OTHER,
};

/* Whether one of a name's words is in the list. "dst_ip" and "dstIP" have two words each. */
bool bw_has_word(struct bw_span name, const char *words);

/* A table's heading, or a key in a document. */
struct bw_heading bw_heading_of(struct bw_span name);

/* A key, title or file name. It is unclear if it speaks both of allowing and of blocking. */
enum bw_intent bw_intent_of_name(struct bw_span name);

/* As bw_intent_of_name(), but only for a line that says nothing else: "Allowed domains:". */
enum bw_intent bw_intent_of_title(struct bw_span title);

enum bw_intent bw_intent_of_value(enum bw_field_role role, struct bw_span value);

enum bw_value_type bw_type_of(struct bw_span type);

#endif
