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
#include "read/formats/document.h"
#include "read/formats/ruleset.h"
#include "read/formats/value.h"

/* How many values are looked at to tell what an array or object holds. */
#define SAMPLE 32

#define SING_BOX_KEYS "domain_suffix domain_keyword domain_regex ip_cidr"

/* Each pass is made only if those before it found nothing. */
enum pass {
	NAMED_ENTRIES,			/* lists, addresses, and what a key says is an entry */
	ANY_RECORDS,			/* also a record's only name, whatever its key */
	ANYWHERE,			/* also lone objects, and those under keys such as "reports" */
};

struct walk {
	struct bw_document *document;
	struct bw_reader *reader;
	enum pass pass;
	bool is_empty_list;		/* the document has an empty list, outside any record */
	u64 empty_lists;
	u64 found;			/* values that were read, skipped or left out */
};

/* What a node inherits from those around it. */
struct scope {
	struct bw_heading heading;	/* of the nearest key */
	enum bw_intent intent;
	enum bw_value_type type;
	const struct bw_node *action;	/* the field that made the intent unclear */
	u32 met, failed;		/* conditions of --where */
	bool searching;			/* for the key that --column names */
	bool is_record, in_record;
	bool in_rules;
	bool clash_set;
};

static void walk_node(struct walk *walk, struct bw_node *node, struct scope scope);

static struct bw_span key_of(const struct walk *walk, const struct bw_node *node)
{
	return bw_node_key(walk->document, node);
}

static struct bw_span value_of(const struct walk *walk, const struct bw_node *node)
{
	return bw_node_value(walk->document, node);
}

static bool is_container(const struct bw_node *node)
{
	return node->type >= BW_NODE_ARRAY;
}

static struct bw_node *member_named(const struct walk *walk, struct bw_node *object,
				    const char *names)
{
	if (object->type == BW_NODE_OBJECT)
		bw_for_each_child(member, object)
			if (bw_span_among(key_of(walk, member), names))
				return member;
	return NULL;
}

/* A key such as "Acme Info Links, Inc." or "a.example" is data, and its words mean nothing. */
static struct bw_heading heading_of(const struct walk *walk, const struct bw_node *node)
{
	struct bw_span key = key_of(walk, node);
	struct bw_heading heading = bw_heading_of(key);

	if (bw_span_has(key, '.') || (is_container(node) && bw_span_has(key, ' ')))
		return (struct bw_heading){ .intent = bw_intent_of_title(key) };
	return heading;
}

/* Whether the text is an entry, which is then in reader->parsed. */
static bool is_entry(struct walk *walk, struct bw_span text)
{
	return text.len <= BW_LINE_MAX && !bw_parse_any(text, &walk->reader->parsed);
}

static bool is_address(struct walk *walk, struct bw_span text)
{
	return !bw_parse_addresses(text, &walk->reader->parsed);
}

/* Makes a node the current line. Returns whether --where keeps it. */
static bool start_value(struct walk *walk, const struct bw_node *node, struct bw_span text,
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

static void read_text(struct walk *walk, const struct bw_node *node, struct bw_span text,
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
	if (start_value(walk, node, text, scope))
		bw_account(reader, bw_read_value(reader, text, type, scope->intent));
}

static void skip_node(struct walk *walk, const struct bw_node *node, const struct scope *scope,
		      enum bw_fault cause)
{
	const struct bw_node *shown = node->size > 1 ? node + 1 : node;

	if (start_value(walk, node, value_of(walk, shown), scope))
		bw_account(walk->reader, scope->intent == BW_INTENT_ALLOW ?
			   bw_skip_exception(walk->reader, cause) : cause);
}

static void refuse_unclear(struct walk *walk, const struct bw_node *node, struct bw_span one,
			   struct bw_span other)
{
	walk->reader->number = walk->document->first_line + node->line;
	bw_refuse(walk->reader, "it is unclear whether \"%.*s\" or \"%.*s\" holds the entries; choose with --column KEY[,KEY]",
		  (int)min_t(size_t, one.len, 64), one.text, (int)min_t(size_t, other.len, 64),
		  other.text);
}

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
		if (holds >= BW_HOLDS_LIST)
			return true;
		if (holds == BW_HOLDS_LINKS)
			entries += is_address(walk, text);
		else
			entries += is_entry(walk, text) || bw_parse_rule(text, &rule);
		if (++strings == SAMPLE)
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
		if (start_value(walk, row, value_of(walk, entries[0]), &scope))
			bw_account(walk->reader, bw_read_pair(walk->reader, value_of(walk, entries[0]),
							      value_of(walk, entries[1]), BW_ROLE_LAST,
							      scope.intent));
		return true;
	}
	if (count == 1)
		read_text(walk, entries[0], value_of(walk, entries[0]), &scope);
	return count == 1;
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
				read_text(walk, item, text, &scope);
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
			skip_node(walk, item, &scope, BW_NO_ENTRY);
}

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
static void test_details(struct walk *walk, struct bw_node *record, struct scope *scope)
{
	for (struct bw_node *node = record + 1; node < record + record->size; node++)
		if (node->key_len)
			scope->met |= test_field(walk, node,
						 bw_where_key(walk->reader, key_of(walk, node)));
}

static enum bw_intent intent_of_field(struct walk *walk, struct bw_node *field,
				      struct bw_heading heading)
{
	enum bw_intent intent = BW_INTENT_NONE;

	if (!is_container(field))
		return heading.holds == BW_HOLDS_LABELS && !heading.role ?
		       bw_intent_of_title(value_of(walk, field)) :
		       bw_intent_of_value(heading.role, value_of(walk, field));
	/* "action": {"type": "allow"}, and "tags": ["benign"] */
	if (heading.role == BW_ROLE_ACTION && field->size == 2)
		return bw_intent_of_value(heading.role, value_of(walk, field + 1));
	if (field->type == BW_NODE_ARRAY && heading.holds == BW_HOLDS_NOTES)
		bw_for_each_child(item, field)
			intent = max(intent, bw_intent_of_value(BW_ROLE_NONE, value_of(walk, item)));
	return intent;
}

/* Adds what the fields of an object say to the scope. Its own overrule those further out. */
static void read_fields(struct walk *walk, struct bw_node *object, struct scope *scope)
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
		if (intent == BW_INTENT_UNCLEAR && heading.role == BW_ROLE_ACTION) {
			scope->action = field;
			intent = met ? BW_INTENT_BLOCK : intent;
		}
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
static struct scope enter(struct walk *walk, struct bw_node *member, struct scope scope)
{
	struct bw_span key = key_of(walk, member);

	scope.heading = heading_of(walk, member);
	scope.in_rules = bw_span_is(key, "rules");
	if (scope.searching && is_chosen(walk, key)) {
		scope.searching = false;
		scope.heading.holds = max_t(int, scope.heading.holds, BW_HOLDS_INDICATORS);
	} else if (scope.heading.intent > BW_INTENT_BLOCK && scope.intent != BW_INTENT_OFF) {
		scope.intent = scope.heading.intent;
	}
	if (scope.heading.intent && scope.heading.holds < BW_HOLDS_LIST && is_container(member) &&
	    (scope.heading.intent == BW_INTENT_ALLOW || !scope.heading.holds))
		scope.heading.holds = BW_HOLDS_LIST;
	return scope;
}

static bool read_range(struct walk *walk, struct bw_node *object, const struct scope *scope)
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
	if (start_value(walk, first, value_of(walk, first), scope))
		bw_account(walk->reader, bw_read_pair(walk->reader, value_of(walk, first),
						      value_of(walk, second), second_role, scope->intent));
	return true;
}

/* How likely it is that a field of an object is its entry. */
enum rank { NOT_ENTRY, UNREADABLE, LINKED_ADDRESS, SOME_NAME, SOME_ADDRESS, NAMED, INDICATOR };

static enum rank rank_field(struct walk *walk, struct bw_node *field, const struct scope *scope)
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
static void read_best(struct walk *walk, struct bw_node *object, enum rank best,
		      const struct scope *scope)
{
	struct bw_node *chosen = NULL, *also = NULL, *rival = NULL;
	unsigned int seen = 0;

	bw_for_each_child(field, object) {
		struct bw_node *winner;

		if (rank_field(walk, field, scope) != best)
			continue;
		if (!scope->is_record && (best != NAMED || is_address(walk, value_of(walk, field)))) {
			struct scope inner = enter(walk, field, *scope);

			read_text(walk, field, value_of(walk, field), &inner);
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
		refuse_unclear(walk, object, key_of(walk, chosen), key_of(walk, rival));
		return;
	}
	for (; chosen; chosen = also, also = NULL) {
		struct scope inner = enter(walk, chosen, *scope);

		read_text(walk, chosen, value_of(walk, chosen), &inner);
	}
}

/* sing-box: {"domain": [...], "domain_suffix": [...], "ip_cidr": [...]} */
static bool is_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope)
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

	for (unsigned int type = 0; type < ARRAY_SIZE(keys); type++)
		if (keys[type] && bw_span_is(key, keys[type]))
			return type;
	return BW_TYPED_NONE;
}

static void read_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope)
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
		skip_node(walk, object, scope, BW_NARROW_RULE);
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
	return false;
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
		if (member->type == BW_NODE_OBJECT)
			read_fields(walk, member, &inner);
		else if (bw_span_is(value, "false") && inner.intent != BW_INTENT_ALLOW)
			inner.intent = BW_INTENT_OFF;
		else if (bw_intent_of_value(BW_ROLE_NONE, value) || bw_span_among(value, "direct pass"))
			inner.intent = BW_INTENT_ALLOW;
		inner.type = BW_TYPE_UNKNOWN;
		read_text(walk, member, key_of(walk, member), &inner);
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

/* Goes into the arrays and objects of an object; with only_allowing, into allow lists alone. */
static void walk_members(struct walk *walk, struct bw_node *object, const struct scope *scope,
			 bool only_allowing)
{
	bool of_records = is_map_of_records(walk, object), has_block_list = false;

	bw_for_each_child(member, object)
		has_block_list |= heading_of(walk, member).intent == BW_INTENT_BLOCK;
	bw_for_each_child(member, object) {
		struct scope inner = enter(walk, member, *scope);
		bool chosen = scope->searching && !inner.searching;

		if (walk->reader->failed)
			return;
		if (chosen && walk->reader->member->where->count && !is_container(member))
			test_details(walk, object, &inner);
		if (chosen && !is_container(member) && member->len)
			read_text(walk, member, value_of(walk, member), &inner);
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

static void walk_object(struct walk *walk, struct bw_node *object, struct scope scope)
{
	struct bw_node *best_field = NULL, *rival;
	enum rank best = NOT_ENTRY;
	u64 before = walk->found;

	if (!scope.searching && has_entries_as_keys(walk, object)) {
		read_keys(walk, object, &scope);
		return;
	}
	read_fields(walk, object, &scope);
	if (scope.searching) {
		walk_members(walk, object, &scope, false);
		return;
	}
	if (is_sing_box(walk, object, &scope)) {
		read_sing_box(walk, object, &scope);
		return;
	}
	if (read_range(walk, object, &scope))
		return;
	bw_for_each_child(field, object) {
		enum rank rank = rank_field(walk, field, &scope);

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
		refuse_unclear(walk, object, key_of(walk, best_field), key_of(walk, rival));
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
		test_details(walk, object, &scope);
	read_best(walk, object, best, &scope);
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
