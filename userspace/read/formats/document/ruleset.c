// SPDX-License-Identifier: GPL-2.0-only
/*
 * Typed rule sets. Clash, Surge and Quantumult write "DOMAIN-SUFFIX,a.example,REJECT", with or
 * without the policy. v2ray and mosdns write "domain:a.example".
 */
#include "read/formats/document/ruleset.h"
#include "read/formats/table/value.h"
#include "read/parser/section.h"
#include "read/parser/where.h"

struct ruleset_state {
	bool clash_set;			/* it has "+.NAME", so a bare name is exact */
};

static const struct {
	const char *before_comma, *before_colon;
} type_names[] = {
	[BW_TYPED_NONE] = { "", "" },
	[BW_TYPED_EXACT] = { "domain host", "full" },
	[BW_TYPED_SUFFIX] = { "domain-suffix host-suffix", "domain" },
	[BW_TYPED_SUBDOMAINS] = { "", "" },
	[BW_TYPED_ADDRESSES] = { "ip-cidr ip-cidr6 ip6-cidr", "" },
	[BW_TYPED_WILDCARD] = { "domain-wildcard host-wildcard", "" },
	[BW_TYPED_KEYWORD] = { "domain-keyword host-keyword", "keyword dotless" },
	[BW_TYPED_REGEX] = { "domain-regex host-regex url-regex", "regexp regex" },
	[BW_TYPED_OTHER] = {
		"geoip geosite ip-asn ip-suffix src-geoip src-ip-asn src-ip src-ip-cidr src-ip-suffix src-port dst-port dest-port in-port in-type in-user in-name process-name process-path process-name-regex process-path-regex user-agent protocol dscp rule-set domain-set sub-rule and or not match final",
		"include geosite geoip ext"
	},
};

static struct bw_span next_field(struct bw_span *text)
{
	return bw_span_trim(bw_span_cut(text, ','));
}

static struct bw_span without_comment(struct bw_span text)
{
	for (size_t at = 1; at < text.len; at++)
		if (text.text[at] == '#' ||
		    (bw_is_one_of(text.text[at - 1], " \t") && bw_is_comment(bw_span_from(text, at))))
			return bw_span_trim(bw_span_first(text, at));
	return text;
}

/* v2ray's attributes: "a.example @ads" or "a.example:@ads". */
static struct bw_span without_attributes(struct bw_span text)
{
	for (size_t at = 1; at < text.len; at++)
		if (text.text[at] == '@' && bw_is_one_of(text.text[at - 1], " \t:"))
			return bw_span_trim(bw_span_first(text, at - 1));
	return text;
}

static void parse_fields(struct bw_span rest, struct bw_typed_rule *rule)
{
	rule->value = next_field(&rest);
	if (bw_span_among(rule->type_name, "match final"))
		rule->policy = rule->value;
	if (bw_span_opens(rule->value, "(")) {
		const char *end = memrchr(rest.text, ')', rest.len);

		rest = bw_span_from(rest, end ? end + 1 - rest.text : 0);
	}
	while (rest.len && !rule->policy.len) {
		struct bw_span field = next_field(&rest);

		if (bw_span_is(field, "src"))
			rule->type = BW_TYPED_OTHER;
		else if (!bw_span_among(field, "no-resolve extended-matching pre-matching force-remote-dns"))
			rule->policy = field;
	}
}

bool bw_parse_rule(struct bw_span text, struct bw_typed_rule *rule)
{
	size_t len = bw_span_until(text, ",:.");
	struct bw_span rest;

	*rule = (struct bw_typed_rule){ .type_name = bw_span_trim(bw_span_first(text, len)) };
	if (len == text.len)
		return false;
	rest = bw_span_from(text, len + 1);
	if (text.text[len] == '.') {
		if (!bw_span_is(rule->type_name, "+"))
			return false;
		*rule = bw_clash_rule(without_comment(text));
		return true;
	}
	for (unsigned int type = 0; type < ARRAY_SIZE(type_names); type++)
		if (bw_span_among(rule->type_name, text.text[len] == ',' ?
				  type_names[type].before_comma : type_names[type].before_colon))
			rule->type = type;
	if (!rule->type)
		return false;
	if (text.text[len] == ',')
		parse_fields(without_comment(rest), rule);
	else
		rule->value = bw_span_trim(without_attributes(without_comment(rest)));
	return true;
}

struct bw_typed_rule bw_clash_rule(struct bw_span text)
{
	struct bw_typed_rule rule = { .type = BW_TYPED_EXACT, .value = text };
	struct bw_parsed parsed;

	/* Clash's "*" stands for exactly one label. */
	if (bw_span_has(text, '*'))
		rule.type = BW_TYPED_KEYWORD;
	else if (bw_span_eat(&rule.value, "+."))
		rule.type = BW_TYPED_SUFFIX;
	else if (bw_span_eat(&rule.value, "."))
		rule.type = BW_TYPED_SUBDOMAINS;
	else if (bw_parse_addresses(text, &parsed) != BW_BAD_SYNTAX)
		rule.type = BW_TYPED_ADDRESSES;
	return rule;
}

static enum bw_parse_error parse_value(const struct bw_typed_rule *rule, struct bw_parsed *parsed)
{
	struct bw_span value = rule->value;

	switch (rule->type) {
	case BW_TYPED_ADDRESSES:
		return bw_parse_addresses(value, parsed);
	case BW_TYPED_SUFFIX:
		bw_span_eat(&value, ".");
		break;
	case BW_TYPED_WILDCARD:
		return BW_WILDCARD;
	case BW_TYPED_KEYWORD:
		return BW_KEYWORD;
	case BW_TYPED_REGEX:
		return BW_REGEX;
	case BW_TYPED_OTHER:
		return BW_NARROW_RULE;
	default:
		break;
	}
	if (!value.len || value.len > BW_LINE_MAX)
		return BW_BAD_NAME;
	parsed->from_url = false;
	if (bw_parse_address(value, &parsed->entry))
		return BW_OK;
	return bw_parse_name(value, rule->type == BW_TYPED_EXACT, parsed);
}

/* A policy may be any group that the user has made. If --where chose it, it blocks. */
static enum bw_intent intent_of_policy(struct bw_reader *reader, const struct bw_typed_rule *rule,
				       u32 *met)
{
	enum bw_intent intent = bw_intent_of_value(BW_ROLE_ACTION, rule->policy);
	u32 chosen;

	if (!reader->member->options->nr_where)
		return intent;
	chosen = bw_where_test(reader, "policy", rule->policy) |
		 bw_where_test(reader, "3", rule->policy);
	*met |= chosen | bw_where_test(reader, "type", rule->type_name) |
		bw_where_test(reader, "1", rule->type_name);
	return chosen && intent == BW_INTENT_UNCLEAR ? BW_INTENT_BLOCK : intent;
}

enum bw_parse_error bw_read_rule(struct bw_reader *reader, const struct bw_typed_rule *rule,
				 enum bw_intent intent, u32 met)
{
	enum bw_intent own = intent_of_policy(reader, rule, &met);
	struct bw_typed_rule simple = *rule;
	enum bw_parse_error reason;

	if (!bw_where_keep(reader, met))
		return BW_OK;
	if (intent != BW_INTENT_OFF)
		intent = own ?: intent;
	if (intent == BW_INTENT_OFF)
		return BW_DISABLED;
	if (simple.type == BW_TYPED_WILDCARD && bw_span_eat(&simple.value, "*."))
		simple.type = BW_TYPED_SUBDOMAINS;
	reason = parse_value(&simple, &reader->parsed);
	if (intent == BW_INTENT_UNCLEAR) {
		bw_note_unclear(reader, bw_string_span("policy"), rule->policy);
		return reason ?: bw_skip_exception(reader, BW_UNCLEAR);
	}
	if (reason && intent == BW_INTENT_ALLOW)
		return bw_span_among(rule->type_name, "match final") ? BW_NOT_BLOCKING :
		       bw_skip_exception(reader, reason);
	if (reason)
		return reason;
	reader->parsed.entry.exception = intent == BW_INTENT_ALLOW;
	if (simple.type == BW_TYPED_SUBDOMAINS && reader->parsed.entry.kind == BW_KEY)
		return bw_emit_wildcard_in_order(reader);
	return bw_emit_in_order(reader);
}

static bool parse_line(struct bw_span line, struct bw_typed_rule *rule)
{
	struct bw_span name;

	if (bw_parse_rule(line, rule))
		return true;
	name = without_attributes(line);
	*rule = (struct bw_typed_rule){ .type = BW_TYPED_SUFFIX, .value = name };
	return name.len < line.len && bw_span_until(name, " \t/:") == name.len;
}

static bool ruleset_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_typed_rule rule;

	if (!bw_span_opens(line, "+") && !bw_span_has(line, ',') && !bw_span_has(line, ':') &&
	    !bw_span_has(line, '@'))
		return false;
	if (!parse_line(line, &rule))
		return false;
	/* "Domain: a.example" is a note, and "domain,first_seen" is a table's heading. */
	if (bw_span_opens(bw_span_from(line, rule.type_name.len), ":") &&
	    bw_span_opens(bw_span_from(line, rule.type_name.len + 1), " \t"))
		return false;
	if (rule.type > BW_TYPED_ADDRESSES)
		return true;
	return !parse_value(&rule, &reader->parsed) &&
	       (rule.type != BW_TYPED_EXACT || bw_span_until(rule.value, ".:") < rule.value.len);
}

/* A set of Clash's may have more bare names than "+.NAME", and they are exact all the same. */
static bool is_clash_set(const struct bw_member *member)
{
	struct bw_span head = member->head;

	for (const char *plus; (plus = memchr(head.text, '+', head.len));) {
		struct bw_span before = bw_span_first(member->head, plus - member->head.text);

		head = bw_span_from(head, plus + 1 - head.text);
		if (!bw_span_opens(head, "."))
			continue;
		while (bw_span_chop(&before, " ") || bw_span_chop(&before, "\t"))
			continue;
		if (!before.len || before.text[before.len - 1] == member->newline ||
		    !bw_span_trim(before).len)
			return true;
	}
	return false;
}

/* A whole configuration has settings, with addresses in them, before its section of rules. */
static bool ruleset_claim(struct bw_reader *reader, const struct bw_format *rival)
{
	struct bw_head_line sample = {};
	struct bw_span head = reader->member->head;

	if (rival == bw_format_named(reader, plain) && is_clash_set(reader->member))
		return true;
	if (rival && rival != bw_format_named(reader, ruleset))
		return false;
	if (bw_span_contains(head, "[Rule]") || bw_span_contains(head, "[filter_local]"))
		while (bw_head_next(reader->member, &sample))
			if (ruleset_recognise(reader, sample.line))
				return true;
	return false;
}

static int ruleset_begin(struct bw_reader *reader)
{
	struct ruleset_state *state = reader->member->state;

	state->clash_set = is_clash_set(reader->member);
	return 0;
}

static enum bw_parse_error read_in_section(struct bw_reader *reader,
					   const struct bw_typed_rule *rule)
{
	enum bw_intent intent = rule->policy.len ? BW_INTENT_BLOCK : BW_INTENT_NONE;
	u32 met = 0;

	if (!bw_apply_section(reader, &intent, &met))
		return BW_OK;
	return bw_read_rule(reader, rule, intent, met);
}

static enum bw_parse_error ruleset_read(struct bw_reader *reader, struct bw_span line)
{
	const struct ruleset_state *state = reader->member->state;
	bool clash_set = reader->member->format == bw_format_named(reader, ruleset) && state->clash_set;
	struct bw_typed_rule rule;

	if (!bw_is_comment(line) && parse_line(line, &rule))
		return read_in_section(reader, &rule);
	if (bw_section_line(reader, line))
		return BW_OK;
	line = without_comment(line);
	if (bw_span_has(line, '=') && !bw_span_opens(line, "=") && !bw_span_starts(line, "http"))
		return BW_SETTING;
	if (bw_span_until(line, " \t,|^@=") < line.len || bw_span_contains(line, "://"))
		return BW_UNKNOWN_RULE;
	if (!clash_set)
		bw_span_eat(&line, "*");
	rule = bw_clash_rule(line);
	if (rule.type == BW_TYPED_EXACT && !bw_span_has(line, '.'))
		return BW_BARE_WORD;
	if (!clash_set && rule.type < BW_TYPED_ADDRESSES)
		rule.type = BW_TYPED_SUFFIX;
	return read_in_section(reader, &rule);
}

const struct bw_format bw_ruleset_format = {
	.name = "rules",
	.aliases = "clash surge quantumult v2ray geosite mosdns",
	.comments = "",
	.state_size = sizeof(struct ruleset_state),
	.mixes = true,
	.recognise = ruleset_recognise,
	.claim = ruleset_claim,
	.begin = ruleset_begin,
	.read = ruleset_read,
};
