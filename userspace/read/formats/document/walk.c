// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which values of a document are entries.
 *
 * An array of strings is a list if its key says so, or if most of the strings are entries. An
 * object in an array is a record, which is like a row of a table: it has one entry, and whatever
 * else is in it are details of that entry. Other objects only group lists, so a name or URL of
 * their own is the publisher's. Such values, and what is under keys such as "references", are
 * looked at only in a second pass, if the first finds nothing.
 *
 * What an object says in its fields, such as an action or a region, holds for all that it contains.
 */
#include "read/formats/document/ruleset.h"
#include "read/formats/document/walk.h"
#include "read/formats/table/value.h"
#include "read/parser/where.h"

#define SITE_CONDITIONS "initiatordomains excludedinitiatordomains if-domain unless-domain if-top-url unless-top-url"

static void walk_node(struct walk *walk, struct bw_node *node, struct scope scope);

/* Whether the strings of an array are entries. */
static bool is_list(struct walk *walk, struct bw_node *array, enum bw_content_kind holds)
{
	unsigned int strings = 0, entries = 0;
	struct bw_typed_rule rule;

	if (holds == BW_HOLDS_NOTES || array->type != BW_NODE_ARRAY)
		return false;
	bw_for_each_child(item, array) {
		struct bw_span text = value_of(walk, item);

		if (item->type != BW_NODE_STRING || !text.len || bw_is_comment(text))
			continue;
		if (holds >= BW_HOLDS_LIST && bw_span_until(text, ".:,") < text.len)
			return true;
		if (holds == BW_HOLDS_LINKS)
			entries += is_address(walk, text);
		else
			entries += is_entry(walk, text) || bw_parse_rule(text, &rule);
		if (++strings == SAMPLE && holds < BW_HOLDS_LIST)
			break;
	}
	return entries && 2 * entries >= strings;
}

/* ["192.0.2.0", "192.0.2.255"] as one of many is a range, and ["192.0.2.1", 7, "ssh"] is a row. */
static bool read_row(struct walk *walk, struct bw_node *row, struct scope scope)
{
	struct bw_node *entries[2];
	unsigned int count = 0;

	bw_for_each_child(cell, row) {
		if (is_container(cell))
			return false;
		if (!is_entry(walk, value_of(walk, cell)))
			scope.intent = max(scope.intent,
					   bw_intent_of_value(BW_ROLE_NONE, value_of(walk, cell)));
		else if (count < 2)
			entries[count++] = cell;
		else
			return false;
	}
	if (count == 2 && bw_looks_like_range(value_of(walk, entries[0]), value_of(walk, entries[1]))) {
		if (bw_walk_start_value(walk, row, value_of(walk, entries[0]), &scope))
			bw_account(walk->reader, bw_read_pair(walk->reader, value_of(walk, entries[0]),
							      value_of(walk, entries[1]), BW_ROLE_LAST,
							      scope.intent));
		return true;
	}
	if (count == 1)
		bw_walk_read_text(walk, entries[0], value_of(walk, entries[0]), &scope);
	return count == 1;
}

/* A comment in YAML may allow an item. --column settles a comment that is unclear. */
static void read_item(struct walk *walk, struct bw_node *item, struct scope scope)
{
	struct bw_reader *reader = walk->reader;
	struct bw_span text = value_of(walk, item);
	struct bw_typed_rule rule;

	if (item->comment_intent == BW_INTENT_ALLOW && scope.intent != BW_INTENT_OFF)
		scope.intent = BW_INTENT_ALLOW;
	if (item->comment_intent == BW_INTENT_UNCLEAR && scope.intent < BW_INTENT_OFF &&
	    !reader->member->options->column && !(bw_parse_rule(text, &rule) && rule.policy.len)) {
		reader->number = walk->document->first_line + item->line;
		bw_refuse(reader, "the comments above this entry leave it unclear whether it is allowed or blocked; if it is blocked, name the key of its list with --column");
		return;
	}
	bw_walk_read_text(walk, item, text, &scope);
}

static void walk_array(struct walk *walk, struct bw_node *array, struct scope scope)
{
	bool wanted = !scope.searching || scope.intent == BW_INTENT_ALLOW;
	bool of_entries = wanted && is_list(walk, array, scope.heading.holds);
	u64 records = 0, fruitful = 0;

	if (array->size == 1 && wanted && scope.heading.holds >= BW_HOLDS_LIST) {
		walk->empty_lists++;
		walk->is_empty_list |= !scope.in_record;
	}
	scope.is_record = true;
	scope.in_record = true;
	bw_for_each_child(item, array) {
		struct bw_span text = value_of(walk, item);
		u64 before = walk->found, empty_lists = walk->empty_lists;

		if (item->type < BW_NODE_ALIAS) {
			if (of_entries && text.len && !bw_is_comment(text))
				read_item(walk, item, scope);
		} else if (item->type != BW_NODE_ARRAY || !wanted ||
			   scope.heading.holds == BW_HOLDS_LINKS || !read_row(walk, item, scope)) {
			walk_node(walk, item, scope);
			item->barren = walk->found == before && walk->empty_lists == empty_lists &&
				       item->size > 1;
			fruitful += walk->found > before;
			records++;
		}
		if (walk->reader->failed)
			return;
	}
	if (!fruitful || fruitful == records || scope.searching)
		return;
	bw_for_each_child(item, array)
		if (item->barren && !scope.failed && !walk->reader->member->where->count)
			bw_walk_skip_node(walk, item, &scope, BW_NO_ENTRY);
}

/* {"cloud.example": {"Europe": {"Paris": [{"range": "192.0.2.0/24"}]}}} */
static bool has_nested_prefixes(struct walk *walk, struct bw_node *member)
{
	const struct bw_node *end = member + min_t(u32, member->size, SAMPLE);

	if (member->size == 1 || member[1].type != BW_NODE_OBJECT)
		return false;
	for (struct bw_node *node = member + 1; node < end; node++)
		if (node->type == BW_NODE_ARRAY && node->size > 2 &&
		    node[1].type == BW_NODE_OBJECT && bw_span_has(value_of(walk, node + 2), '/') &&
		    is_address(walk, value_of(walk, node + 2)))
			return true;
	return false;
}

/* Whether a member whose key looks like an entry only names a group of entries. */
static bool is_group(struct walk *walk, struct bw_node *member)
{
	if (member->type == BW_NODE_ARRAY)
		return is_list(walk, member, BW_HOLDS_UNKNOWN) ||
		       bw_span_contains(key_of(walk, member), "://");
	bw_for_each_child(inner, member)
		if (bw_span_has(key_of(walk, inner), '.') ||
		    (bw_has_word(key_of(walk, inner), "prefixes cidrs ranges domains resources") &&
		     is_list(walk, inner, BW_HOLDS_UNKNOWN)))
			return true;
	return has_nested_prefixes(walk, member);
}

/* {"192.0.2.1": {...}, "a.example": true}, but not {"Acme.com": {"http://home/": [...]}} */
static bool has_entries_as_keys(struct walk *walk, struct bw_node *object)
{
	unsigned int keys = 0, entries = 0;

	bw_for_each_child(member, object) {
		struct bw_span key = key_of(walk, member);

		if (is_address(walk, key))
			entries++;
		else if (bw_span_has(key, '.') && !is_group(walk, member))
			entries += is_entry(walk, key);
		if (++keys == SAMPLE)
			break;
	}
	return 2 * entries > keys;
}

static void read_keys(struct walk *walk, struct bw_node *object, const struct scope *scope)
{
	bw_for_each_child(member, object) {
		struct bw_span value = value_of(walk, member);
		struct scope inner = *scope;

		if (heading_of(walk, member).holds == BW_HOLDS_NOTES)
			continue;
		inner.is_record = true;
		if (member->type == BW_NODE_OBJECT)
			bw_walk_read_fields(walk, member, &inner);
		else if (bw_span_is(value, "false") && inner.intent != BW_INTENT_ALLOW)
			inner.intent = BW_INTENT_OFF;
		else if (bw_intent_of_value(BW_ROLE_NONE, value) || bw_span_among(value, "direct pass"))
			inner.intent = BW_INTENT_ALLOW;
		inner.type = BW_TYPE_UNKNOWN;
		bw_walk_read_text(walk, member, key_of(walk, member), &inner);
	}
}

/* {"1": {"url": ...}, "2": {"url": ...}} */
static bool is_map_of_records(const struct walk *walk, struct bw_node *object)
{
	struct bw_node *first = object + 1, *second;
	struct bw_span a, b;

	if (object->size < 5 || first->type != BW_NODE_OBJECT || first->size == 1)
		return false;
	second = first + first->size;
	if (second == object + object->size || second->type != BW_NODE_OBJECT || second->size == 1)
		return false;
	a = key_of(walk, first + 1);
	b = key_of(walk, second + 1);
	return a.len == b.len && !memcmp(a.text, b.text, a.len);
}

/* Whether it is an array of names or URLs with an unknown key. Beside "list", that is no list. */
static bool is_aside(struct walk *walk, struct bw_node *member, const struct scope *inner)
{
	if (inner->searching || inner->heading.intent || member->type != BW_NODE_ARRAY ||
	    member->size == 1 || member[1].type != BW_NODE_STRING ||
	    is_address(walk, value_of(walk, member + 1)))
		return false;
	return inner->heading.holds == BW_HOLDS_UNKNOWN && is_list(walk, member, BW_HOLDS_UNKNOWN);
}

/* Goes into the arrays and objects of an object; with only_allowing, into allow lists alone. */
static void walk_members(struct walk *walk, struct bw_node *object, const struct scope *scope,
			 bool only_allowing)
{
	bool of_records = is_map_of_records(walk, object), has_block_list = false;
	bool has_main_list = false;

	bw_for_each_child(member, object) {
		struct bw_heading heading = heading_of(walk, member);

		has_block_list |= heading.intent == BW_INTENT_BLOCK;
		has_main_list |= member->type == BW_NODE_ARRAY && member->size > 1 &&
				 (heading.holds == BW_HOLDS_INDICATORS ||
				  bw_span_among(key_of(walk, member), "list entries"));
	}
	bw_for_each_child(member, object) {
		struct scope inner = bw_walk_enter(walk, member, *scope);
		bool chosen = scope->searching && !inner.searching;

		if (walk->reader->failed)
			return;
		if (chosen && walk->reader->member->where->count && !is_container(member))
			bw_walk_test_details(walk, object, &inner);
		if (chosen && !is_container(member) && member->len)
			bw_walk_read_text(walk, member, value_of(walk, member), &inner);
		if (member->type < BW_NODE_ALIAS || (only_allowing && inner.heading.intent < BW_INTENT_ALLOW))
			continue;
		if (!chosen && has_block_list && bw_span_is(key_of(walk, member), "proxy"))
			inner.intent = BW_INTENT_ALLOW;
		if (!chosen && inner.heading.intent == BW_INTENT_UNCLEAR && member->size > 1) {
			walk->reader->number = walk->document->first_line + member->line;
			if (!scope->searching)
				bw_refuse(walk->reader, "it is unclear whether \"%.*s\" allows or blocks; name the key that blocks with --column",
					  (int)member->key_len, key_of(walk, member).text);
			continue;
		}
		if (!inner.searching && inner.heading.holds == BW_HOLDS_NOTES &&
		    (member->type != BW_NODE_OBJECT || !bw_has_word(key_of(walk, member), "tags categories")))
			continue;
		if (!inner.searching && inner.heading.holds == BW_HOLDS_LINKS && walk->pass != ANYWHERE &&
		    !is_list(walk, member, BW_HOLDS_LINKS))
			continue;
		if (has_main_list && is_aside(walk, member, &inner)) {
			bw_for_each_child(item, member)
				bw_walk_skip_node(walk, item, &inner, BW_OTHER_KEY);
			continue;
		}
		inner.is_record = of_records;
		walk_node(walk, member, inner);
	}
}

/* A list beside a record's entry. NULL if there is none, or it can only be a detail. */
static struct bw_node *rival_list(struct walk *walk, struct bw_node *object)
{
	bw_for_each_child(member, object) {
		struct bw_heading heading = heading_of(walk, member);

		if (member->type == BW_NODE_ARRAY && member->size > 1 && heading.intent < BW_INTENT_ALLOW &&
		    (heading.holds >= BW_HOLDS_LIST || heading.intent) &&
		    !bw_span_among(key_of(walk, member), "hostnames payloads data"))
			return member;
	}
	return NULL;
}

/* A browser's rule may apply only on the pages of some sites. Those sites are not its entries. */
static bool has_site_condition(struct walk *walk, struct bw_node *object)
{
	bw_for_each_child(member, object)
		if (member->type == BW_NODE_ARRAY &&
		    bw_span_among(key_of(walk, member), SITE_CONDITIONS))
			return true;
	return false;
}

static void walk_object(struct walk *walk, struct bw_node *object, struct scope scope)
{
	struct bw_node *best_field = NULL, *rival;
	enum rank best = NOT_ENTRY;
	u64 before = walk->found;

	if (!scope.searching && has_entries_as_keys(walk, object)) {
		read_keys(walk, object, &scope);
		return;
	}
	bw_walk_read_fields(walk, object, &scope);
	if (scope.searching) {
		walk_members(walk, object, &scope, false);
		return;
	}
	if (bw_walk_is_sing_box(walk, object, &scope)) {
		bw_walk_read_sing_box(walk, object, &scope);
		return;
	}
	if (scope.in_record && has_site_condition(walk, object)) {
		bw_walk_skip_node(walk, object, &scope, BW_NARROW_RULE);
		return;
	}
	if (bw_walk_read_range(walk, object, &scope))
		return;
	bw_for_each_child(field, object) {
		enum rank rank = bw_walk_rank_field(walk, field, &scope);

		best_field = rank > best ? field : best_field;
		best = max(best, rank);
	}
	/* Spamhaus lists autonomous systems with their owners' domains, which are not to be blocked. */
	if (best && bw_span_is(key_of(walk, object + 1), "asn") &&
	    !is_address(walk, value_of(walk, best_field)))
		return;
	rival = best >= NAMED && scope.is_record ? rival_list(walk, object) : NULL;
	if (rival && best == NAMED && heading_of(walk, rival).holds > BW_HOLDS_INDICATORS &&
	    !(is_address(walk, value_of(walk, best_field)) &&
	      heading_of(walk, rival).holds == BW_HOLDS_ADDRESSES)) {
		bw_walk_refuse_unclear(walk, object, key_of(walk, best_field), key_of(walk, rival));
		return;
	}
	walk_members(walk, object, &scope, best >= NAMED && scope.is_record && !rival);
	/* The name or URL of a record that holds a list is that of the list. */
	if (!best || (walk->found > before && scope.is_record && (best < NAMED || rival) &&
		      best != INDICATOR && !(best == NAMED && is_address(walk, value_of(walk, best_field)))))
		return;
	if (best == UNREADABLE && walk->found > before)
		return;
	if (scope.is_record && walk->reader->member->where->count)
		bw_walk_test_details(walk, object, &scope);
	bw_walk_read_best(walk, object, best, &scope);
}

static void walk_node(struct walk *walk, struct bw_node *node, struct scope scope)
{
	if (node->type == BW_NODE_ARRAY) {
		walk_array(walk, node, scope);
	} else if (node->type == BW_NODE_OBJECT) {
		walk_object(walk, node, scope);
	} else if (node->type == BW_NODE_ALIAS) {
		walk->reader->number = walk->document->first_line + node->line;
		bw_refuse(walk->reader, "YAML aliases such as *%.*s are not followed; write the entries out",
			  (int)min_t(size_t, node->len, 64), value_of(walk, node).text);
	}
}

/* Of a proxy's whole configuration, only the rules are a list. The rest names its servers. */
static struct bw_node *rules_of_configuration(struct walk *walk, struct bw_node *root)
{
	struct bw_node *routing = member_named(walk, root, "route routing");
	struct bw_node *rules = member_named(walk, routing ?: root, "rules");
	struct bw_typed_rule rule;

	if (!rules || rules->type != BW_NODE_ARRAY || rules->size == 1)
		return NULL;
	return routing || (bw_parse_rule(value_of(walk, rules + 1), &rule) && rule.policy.len) ?
	       rules : NULL;
}

bool bw_document_read(struct bw_document *document, bool is_record)
{
	struct bw_reader *reader = document->reader;
	struct walk walk = { .document = document, .reader = reader };
	struct scope scope = {
		.searching = reader->member->options->column,
		.is_record = is_record,
	};
	struct bw_node *root = document->nodes, *type, *payload;
	struct bw_span line = reader->line;
	u64 number = reader->number;

	if (!document->nr_nodes)
		return true;
	type = member_named(&walk, root, "type");
	payload = member_named(&walk, root, "payload");
	scope.clash_set = payload && payload->type == BW_NODE_ARRAY;
	if (!scope.searching && rules_of_configuration(&walk, root)) {
		root = rules_of_configuration(&walk, root);
		scope.in_rules = true;
	}
	if (root->type == BW_NODE_ARRAY)
		scope.heading.holds = BW_HOLDS_LIST;
	if (root->size == 1 || (type && is_record && bw_span_is(value_of(&walk, type), "metadata")))
		walk.is_empty_list = is_container(root) || !root->len;
	else
		do
			walk_node(&walk, root, scope);
		while (!walk.found && !reader->failed &&
		       walk.pass++ < (walk.is_empty_list ? ANY_RECORDS : ANYWHERE));
	reader->line = line;
	reader->number = number;
	document->nr_nodes = 0;
	document->text_len = 0;
	return walk.found || walk.is_empty_list;
}
