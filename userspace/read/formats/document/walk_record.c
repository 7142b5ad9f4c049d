// SPDX-License-Identifier: GPL-2.0-only
/* Which field of an object is its entry. */
#include "read/formats/document/ruleset.h"
#include "read/formats/document/walk.h"
#include "read/formats/table/value.h"

void bw_walk_refuse_unclear(struct walk *walk, const struct bw_node *node, struct bw_span one,
			   struct bw_span other)
{
	walk->reader->number = walk->document->first_line + node->line;
	bw_refuse(walk->reader, "it is unclear whether \"%.*s\" or \"%.*s\" holds the entries; choose with --column KEY[,KEY]",
		  (int)min_t(size_t, one.len, 64), one.text, (int)min_t(size_t, other.len, 64),
		  other.text);
}

bool bw_walk_read_range(struct walk *walk, struct bw_node *object, const struct scope *scope)
{
	struct bw_node *first = NULL, *second = NULL, *address = NULL;
	enum bw_field_role second_role = BW_ROLE_NONE;
	struct bw_entry entry;

	bw_for_each_child(field, object) {
		enum bw_field_role role = heading_of(walk, field).role;
		struct bw_span text = value_of(walk, field);

		if (role == BW_ROLE_MASK && !second && bw_is_mask(text)) {
			second = field;
			second_role = role;
		} else if (field->type != BW_NODE_STRING || !bw_parse_address(text, &entry)) {
			continue;
		} else if (role == BW_ROLE_FIRST) {
			first = field;
		} else if (role == BW_ROLE_LAST) {
			second = field;
			second_role = role;
		} else {
			address = address ?: field;
		}
	}
	if (second_role == BW_ROLE_MASK)
		first = first ?: address;
	if (!first || !second)
		return false;
	if (bw_walk_start_value(walk, first, value_of(walk, first), scope))
		bw_account(walk->reader, bw_read_pair(walk->reader, value_of(walk, first),
						      value_of(walk, second), second_role, scope->intent));
	return true;
}

enum rank bw_walk_rank_field(struct walk *walk, struct bw_node *field, const struct scope *scope)
{
	struct bw_heading heading = heading_of(walk, field);
	struct bw_span text = value_of(walk, field);
	bool any = scope->is_record || walk->pass == ANYWHERE;
	struct bw_typed_rule rule;

	if (field->type != BW_NODE_STRING || !text.len || heading.holds == BW_HOLDS_NOTES)
		return NOT_ENTRY;
	if (heading.holds == BW_HOLDS_INDICATORS &&
	    (scope->type || (bw_span_opens(text, "[") && bw_span_has(text, '\''))))
		return INDICATOR;
	if (heading.holds >= BW_HOLDS_INDICATORS && is_address(walk, text))
		return heading.holds == BW_HOLDS_INDICATORS ? INDICATOR : NAMED;
	if (heading.holds >= BW_HOLDS_INDICATORS && !any && heading.intent < BW_INTENT_ALLOW)
		return NOT_ENTRY;
	if (heading.holds >= BW_HOLDS_INDICATORS)
		return !is_entry(walk, text) && !bw_parse_rule(text, &rule) ? UNREADABLE :
		       heading.holds == BW_HOLDS_INDICATORS ? INDICATOR : NAMED;
	if (is_address(walk, text))
		return heading.holds != BW_HOLDS_LINKS ? SOME_ADDRESS : any ? LINKED_ADDRESS : NOT_ENTRY;
	if (heading.holds == BW_HOLDS_LINKS || (!any && !heading.intent && heading.holds != BW_HOLDS_LIST))
		return NOT_ENTRY;
	if (heading.holds == BW_HOLDS_LABELS && !scope->is_record)
		return NOT_ENTRY;
	if (walk->pass == NAMED_ENTRIES && !heading.intent && !scope->heading.intent &&
	    scope->heading.holds < BW_HOLDS_URLS && heading.holds != BW_HOLDS_LIST)
		return NOT_ENTRY;
	return bw_span_has(text, '.') && (is_entry(walk, text) || bw_parse_rule(text, &rule)) ?
	       SOME_NAME : NOT_ENTRY;
}

/* Where a URL repeats the other field: 1 in its host, -1 after that, or 0 if it does not. */
static int find_in_url(struct bw_span url, struct bw_span other)
{
	const char *at = memmem(url.text, url.len, other.text, other.len);
	struct bw_span rest = bw_span_from(url, bw_canon_scheme(bw_span_bytes(url), url.len));

	if (!at || !bw_span_has(url, '/'))
		return 0;
	return at < rest.text + bw_span_until(rest, "/?") ? 1 : -1;
}

/* Of two fields that could be the entry, returns the better; the object for both; or NULL. */
static struct bw_node *prefer(struct walk *walk, struct bw_node *object, struct bw_node *a,
			      struct bw_node *b)
{
	struct bw_span one = value_of(walk, a), other = value_of(walk, b);
	struct bw_parsed first, second;
	bool a_is_address = !bw_parse_addresses(one, &first);
	bool b_is_address = !bw_parse_addresses(other, &second);

	if (one.len == other.len && !memcmp(one.text, other.text, one.len))
		return a;
	if (a_is_address && b_is_address) {
		if (first.entry.kind != second.entry.kind)
			return object;
		/* An address, and the network that it is in. */
		if (bw_span_has(one, '/') != bw_span_has(other, '/'))
			return bw_span_has(one, '/') ? b : a;
		return NULL;
	}
	if (!a_is_address && find_in_url(one, other))
		return find_in_url(one, other) > 0 ? a : b;
	if (!b_is_address && find_in_url(other, one))
		return find_in_url(other, one) > 0 ? b : a;
	/* What an address resolves back to. */
	if (a_is_address && bw_has_word(key_of(walk, b), "hostname host"))
		return a;
	return b_is_address && bw_has_word(key_of(walk, a), "hostname") ? b : NULL;
}

/* Reads the field of an object that is its entry. Several of one rank must not contradict. */
void bw_walk_read_best(struct walk *walk, struct bw_node *object, enum rank best,
		      const struct scope *scope)
{
	struct bw_node *chosen = NULL, *also = NULL, *rival = NULL;
	unsigned int seen = 0;

	bw_for_each_child(field, object) {
		struct bw_node *winner;

		if (bw_walk_rank_field(walk, field, scope) != best)
			continue;
		if (!scope->is_record && (best != NAMED || is_address(walk, value_of(walk, field)))) {
			struct scope inner = bw_walk_enter(walk, field, *scope);

			bw_walk_read_text(walk, field, value_of(walk, field), &inner);
			continue;
		}
		winner = !chosen ? field : best == UNREADABLE ? chosen :
			 ++seen > SAMPLE ? NULL : prefer(walk, object, chosen, field);
		if (winner == object && !also)
			also = field;
		else if (winner && winner != object)
			chosen = winner;
		else
			rival = field;
	}
	if (rival && chosen && prefer(walk, object, chosen, rival) != chosen) {
		bw_walk_refuse_unclear(walk, object, key_of(walk, chosen), key_of(walk, rival));
		return;
	}
	for (; chosen; chosen = also, also = NULL) {
		struct scope inner = bw_walk_enter(walk, chosen, *scope);

		bw_walk_read_text(walk, chosen, value_of(walk, chosen), &inner);
	}
}
