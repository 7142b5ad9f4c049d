/* SPDX-License-Identifier: GPL-2.0-only */
/* Typed rules, which come as lines and as the strings of a document. */
#ifndef BLOOMWALL_READ_FORMATS_DOCUMENT_RULESET_H
#define BLOOMWALL_READ_FORMATS_DOCUMENT_RULESET_H

#include "read/formats/table/words.h"
#include "read/parser/reader.h"

enum bw_rule_type {
	BW_TYPED_NONE,
	BW_TYPED_EXACT,
	BW_TYPED_SUFFIX,
	BW_TYPED_SUBDOMAINS,		/* and not the name itself */
	BW_TYPED_ADDRESSES,
	BW_TYPED_WILDCARD,
	BW_TYPED_KEYWORD,
	BW_TYPED_REGEX,
	BW_TYPED_OTHER,			/* a port, a country, another list, or every request */
};

struct bw_typed_rule {
	enum bw_rule_type type;
	struct bw_span type_name, value, policy;
};

/* Whether the text states its own type: "DOMAIN,a.example", "full:a.example" or "+.a.example". */
bool bw_parse_rule(struct bw_span text, struct bw_typed_rule *rule);

/* An entry of one of Clash's sets of names or addresses, in which a bare name is exact. */
struct bw_typed_rule bw_clash_rule(struct bw_span text);

/*
 * Emits a rule if --where keeps it. intent and met are what its surroundings say, and which
 * conditions they meet.
 */
enum bw_parse_error bw_read_rule(struct bw_reader *reader, const struct bw_typed_rule *rule,
				 enum bw_intent intent, u32 met);

#endif
