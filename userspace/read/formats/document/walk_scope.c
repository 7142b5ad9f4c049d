// SPDX-License-Identifier: GPL-2.0-only
/* What the keys and fields around a value say about it, and reading the value in that light. */
#include "read/formats/document/ruleset.h"
#include "read/formats/document/walk.h"
#include "read/formats/table/value.h"
#include "read/parser/phrase.h"
#include "read/parser/where.h"

/* Returns the conditions that a field meets, with one value or any of an array of them. */
static u32 test_field(struct walk *walk, struct bw_node *field, u32 bits)
{
	u32 met = 0;

	if (!is_container(field))
		return bw_where_value(walk->reader, bits, value_of(walk, field));
	bw_for_each_child(item, field)
		if (!is_container(item))
			met |= bw_where_value(walk->reader, bits, value_of(walk, item));
	return met;
}

/* The details of a record count as its fields: {"ip": ..., "geo": {"country": "DE"}}. */
void bw_walk_test_details(struct walk *walk, struct bw_node *record, struct scope *scope)
{
	for (struct bw_node *node = record + 1; node < record + record->size; node++)
		if (node->key_len)
			scope->met |= test_field(walk, node,
						 bw_where_key(walk->reader, key_of(walk, node)));
}

static bool names_allow_list(struct bw_span name)
{
	return !bw_span_has(name, '.') &&
	       (bw_has_word(name, ALLOW_LIST_WORDS) || bw_comment_allows(name));
}

static enum bw_intent intent_of_field(struct walk *walk, struct bw_node *field,
				      struct bw_heading heading)
{
	enum bw_intent intent = BW_INTENT_NONE;

	if (heading.holds == BW_HOLDS_LABELS && !heading.role && !is_container(field))
		return names_allow_list(value_of(walk, field)) ?
		       bw_intent_of_title(value_of(walk, field)) : BW_INTENT_NONE;
	if (!is_container(field))
		return bw_intent_of_value(heading.role, value_of(walk, field));
	/* "action": {"type": "allow"}, and "tags": ["benign"] */
	if (heading.role == BW_ROLE_ACTION && field->size == 2)
		return bw_intent_of_value(heading.role, value_of(walk, field + 1));
	if (field->type == BW_NODE_ARRAY && heading.holds == BW_HOLDS_NOTES)
		bw_for_each_child(item, field)
			intent = max(intent, bw_intent_of_value(BW_ROLE_NONE, value_of(walk, item)));
	return intent;
}

/* Adds what the fields of an object say to the scope. Its own overrule those further out. */
void bw_walk_read_fields(struct walk *walk, struct bw_node *object, struct scope *scope)
{
	enum bw_intent own = BW_INTENT_NONE;
	bool typed = false, has_to_ids = false;

	bw_for_each_child(field, object) {
		struct bw_heading heading = heading_of(walk, field);
		enum bw_intent intent = intent_of_field(walk, field, heading);
		u32 bits = bw_where_key(walk->reader, key_of(walk, field));
		u32 met = bits ? test_field(walk, field, bits) : 0;

		scope->met = (scope->met & ~bits) | met;
		scope->failed = (scope->failed | bits) & ~met;
		/* In Microsoft 365's endpoints, "Allow" is one of three priorities. */
		if (intent == BW_INTENT_ALLOW && bw_span_is(key_of(walk, field), "category") &&
		    member_named(walk, object, "servicearea"))
			intent = BW_INTENT_NONE;
		if (intent == BW_INTENT_UNCLEAR && heading.role == BW_ROLE_ACTION) {
			scope->action = field;
			intent = met ? BW_INTENT_BLOCK : intent;
		}
		/* "default_action" is for what the lists beside it do not name. */
		if (intent && (scope->is_record || !bw_has_word(key_of(walk, field), "default fallback final")))
			own = max(own, intent);
		if (heading.role == BW_ROLE_TYPE && field->type == BW_NODE_STRING) {
			enum bw_value_type type = bw_type_of(value_of(walk, field));

			scope->type = typed && !type ? scope->type : type;
			typed = true;
		}
		has_to_ids |= bw_span_is(key_of(walk, field), "to_ids");
	}
	/* MISP has hundreds of types. */
	if (typed && has_to_ids && !scope->type)
		scope->type = BW_TYPE_OTHER;
	if (own && scope->intent < BW_INTENT_OFF)
		scope->intent = own;
}

static bool is_chosen(const struct walk *walk, struct bw_span key)
{
	struct bw_span names = bw_string_span(walk->reader->member->options->column ?: "");

	while (names.len) {
		struct bw_span name = bw_span_trim(bw_span_cut(&names, ','));

		if (name.len == key.len && !strncasecmp(name.text, key.text, key.len))
			return true;
	}
	return false;
}

/* The scope for a member of an object. */
struct scope bw_walk_enter(struct walk *walk, struct bw_node *member, struct scope scope)
{
	struct bw_span key = key_of(walk, member);

	scope.heading = heading_of(walk, member);
	scope.in_rules = bw_span_is(key, "rules");
	if (scope.searching && is_chosen(walk, key)) {
		scope.searching = false;
		scope.heading.holds = max_t(int, scope.heading.holds, BW_HOLDS_INDICATORS);
	} else if (scope.heading.intent > BW_INTENT_BLOCK && scope.intent != BW_INTENT_OFF) {
		scope.intent = scope.heading.intent;
	} else if (scope.heading.intent && scope.intent == BW_INTENT_UNCLEAR && is_container(member)) {
		scope.intent = BW_INTENT_BLOCK;
	}
	if (scope.heading.intent && scope.heading.holds < BW_HOLDS_LIST && is_container(member) &&
	    (scope.heading.intent == BW_INTENT_ALLOW || !scope.heading.holds))
		scope.heading.holds = BW_HOLDS_LIST;
	return scope;
}

/* Makes a node the current line. Returns whether --where keeps it. */
bool bw_walk_start_value(struct walk *walk, const struct bw_node *node, struct bw_span text,
			const struct scope *scope)
{
	struct bw_reader *reader = walk->reader;

	walk->found++;
	reader->number = walk->document->first_line + node->line;
	reader->line = text;
	if (scope->intent == BW_INTENT_UNCLEAR && scope->action)
		bw_note_unclear(reader, key_of(walk, scope->action), value_of(walk, scope->action));
	/* An allow list beside the records has none of their keys, and still applies to them. */
	if (scope->intent == BW_INTENT_ALLOW && !scope->failed &&
	    scope->met != reader->member->where->all)
		return true;
	return bw_where_keep(reader, scope->met);
}

void bw_walk_read_text(struct walk *walk, const struct bw_node *node, struct bw_span text,
		      const struct scope *scope)
{
	struct bw_reader *reader = walk->reader;
	enum bw_value_type type = scope->type;
	struct bw_typed_rule rule;
	bool typed = bw_parse_rule(text, &rule);

	if (typed || (scope->clash_set && !bw_span_contains(text, "://"))) {
		if (!typed)
			rule = bw_clash_rule(text);
		walk->found++;
		reader->number = walk->document->first_line + node->line;
		reader->line = text;
		bw_account(reader, bw_read_rule(reader, &rule, scope->intent, scope->met));
		return;
	}
	/* A type describes "value" or "list". Beside "url" or "domain", it is the threat's. */
	if (scope->heading.holds >= BW_HOLDS_URLS)
		type = scope->heading.holds == BW_HOLDS_URLS ? BW_TYPE_URL : BW_TYPE_NETWORK;
	if (bw_walk_start_value(walk, node, text, scope))
		bw_account(reader, bw_read_value(reader, text, type, scope->intent));
}

void bw_walk_skip_node(struct walk *walk, const struct bw_node *node, const struct scope *scope,
		      enum bw_parse_error cause)
{
	const struct bw_node *shown = node->size > 1 ? node + 1 : node;

	if (bw_walk_start_value(walk, node, value_of(walk, shown), scope))
		bw_account(walk->reader, scope->intent == BW_INTENT_ALLOW ?
			   bw_skip_exception(walk->reader, cause) : cause);
}
