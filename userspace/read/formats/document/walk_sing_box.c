// SPDX-License-Identifier: GPL-2.0-only
/* The rules of sing-box and Egern, whose keys give the type of their values. */
#include "read/formats/document/ruleset.h"
#include "read/formats/document/walk.h"

#define SING_BOX_KEYS "domain_suffix domain_keyword domain_regex ip_cidr domain_suffix_set domain_keyword_set ip_cidr_set"

/* sing-box: {"domain": [...], "domain_suffix": [...], "ip_cidr": [...]} */
bool bw_walk_is_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope)
{
	struct bw_node *domain;

	if (member_named(walk, object, SING_BOX_KEYS))
		return true;
	if (!scope->in_rules)
		return false;
	if (member_named(walk, object, "invert") ||
	    (member_named(walk, object, "mode") && member_named(walk, object, "rules")))
		return true;
	domain = member_named(walk, object, "domain");
	return domain && (domain->size + 1 == object->size || member_named(walk, object, "outbound") ||
			  domain->type == BW_NODE_ARRAY) && !member_named(walk, object, "outboundtag");
}

static enum bw_rule_type sing_box_type(struct bw_span key)
{
	static const char *const keys[] = {
		[BW_TYPED_EXACT] = "domain", [BW_TYPED_SUFFIX] = "domain_suffix",
		[BW_TYPED_ADDRESSES] = "ip_cidr", [BW_TYPED_KEYWORD] = "domain_keyword",
		[BW_TYPED_REGEX] = "domain_regex",
	};

	/* Egern writes "domain_set" and "ip_cidr6_set". */
	if (bw_span_chop(&key, "_set"))
		bw_span_chop(&key, "6");
	for (unsigned int type = 0; type < ARRAY_SIZE(keys); type++)
		if (keys[type] && bw_span_is(key, keys[type]))
			return type;
	return BW_TYPED_NONE;
}

void bw_walk_read_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope)
{
	struct bw_reader *reader = walk->reader;
	u64 before = walk->found;
	bool narrow = false;

	bw_for_each_child(field, object)
		narrow |= bw_has_word(key_of(walk, field), "invert port network protocol process package user source inbound query mode wifi") &&
			  !bw_span_is(value_of(walk, field), "false");
	bw_for_each_child(field, object) {
		enum bw_rule_type type = sing_box_type(key_of(walk, field));

		for (struct bw_node *item = field; type && item < field + field->size; item++) {
			struct bw_typed_rule rule = {
				narrow ? BW_TYPED_OTHER : type, key_of(walk, field), value_of(walk, item), {}
			};

			if (is_container(item))
				continue;
			if (rule.type == BW_TYPED_SUFFIX && bw_span_eat(&rule.value, "."))
				rule.type = BW_TYPED_SUBDOMAINS;
			if (scope->intent == BW_INTENT_UNCLEAR && scope->action)
				bw_note_unclear(reader, key_of(walk, scope->action),
						value_of(walk, scope->action));
			walk->found++;
			reader->number = walk->document->first_line + item->line;
			reader->line = rule.value;
			bw_account(reader, bw_read_rule(reader, &rule, scope->intent, scope->met));
		}
	}
	if (walk->found == before)
		bw_walk_skip_node(walk, object, scope, BW_NARROW_RULE);
}
