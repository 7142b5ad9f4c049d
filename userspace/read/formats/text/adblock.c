// SPDX-License-Identifier: GPL-2.0-only
/* ||a.example^, @@||b.example^, |c.example^ and ||d.example/path$all */
#include "read/parser/reader.h"
#include "read/parser/rules.h"
#include "read/parser/section.h"

#define BADFILTER BIT(8)

/* The modifiers that leave a rule as wide as it was. */
static const struct {
	const char *names;
	unsigned int flag;
} kept[] = {
	{ "badfilter", BADFILTER },
	{ "important", BW_RULE_IMPORTANT },
	{ "all", BW_RULE_ALL },
	{ "document doc", BW_RULE_DOCUMENT },
	{ "network", BW_RULE_NETWORK },
};

static bool is_cosmetic(struct bw_span line)
{
	static const char *const marks[] = { "##", "#@#", "#?#", "#$#", "#%#", "#@?#", "#@$#",
					     "#@%#", "#$?#", "#@$?#", "$$", "$@$" };
	/* Sites may come before the mark, but no pattern does. */
	struct bw_span rest = bw_span_from(line, bw_span_until(line, "#$|/^ \t"));

	for (size_t i = 0; i < ARRAY_SIZE(marks) && bw_span_opens(rest, "#$"); i++)
		if (bw_span_eat(&rest, marks[i]))
			return rest.len && !bw_span_opens(rest, " \t") &&
			       !bw_span_starts(rest, "##") && !bw_span_is(rest, "#");
	return false;
}

static bool adblock_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span rest = line, rule = bw_span_word(&rest);

	if (is_cosmetic(line) || bw_span_starts(line, "[adblock"))
		return true;
	bw_span_eat(&rule, "@@");
	if (!bw_is_end(rest) || rule.len < 3)
		return false;
	if (bw_span_opens(rule, "|/") || bw_span_starts(rule, "://"))
		return true;
	/* A URL may hold these too. */
	return bw_span_until(rule, "^$") < rule.len && bw_parse_any(rule, &reader->parsed);
}

static enum bw_parse_error parse_modifiers(struct bw_span list, unsigned int *modifiers)
{
	while (list.len) {
		struct bw_span modifier = bw_span_trim(bw_span_cut(&list, ','));
		size_t i = 0;

		while (i < ARRAY_SIZE(kept) && !bw_span_among(modifier, kept[i].names))
			i++;
		if (i == ARRAY_SIZE(kept))
			return BW_MODIFIER;
		*modifiers |= kept[i].flag;
	}
	return BW_OK;
}

/* A host that nothing ends, as in "||ads.", goes on with anything. */
static enum bw_parse_error parse_host(struct bw_span host, bool exact, bool ended,
				      struct bw_parsed *parsed)
{
	if (!ended && (exact || !bw_span_has(host, '.') ||
		       bw_is_one_of(host.text[host.len - 1], ".-_")))
		return BW_WILDCARD;
	if (bw_parse_address(host, &parsed->entry))
		return BW_OK;
	if (bw_span_eat(&host, "[") && bw_span_chop(&host, "]"))
		return bw_parse_address(host, &parsed->entry) ? BW_OK : BW_BAD_ADDRESS;
	if (bw_span_has(host, ':'))
		return BW_NARROW_RULE;
	return bw_span_opens(host, ".") ? BW_WILDCARD : bw_parse_name(host, exact, parsed);
}

/* Where a pattern starts: at the start of a host's name, of one of its labels, or anywhere. */
enum anchor {
	AT_HOST,
	AT_LABEL,
	ANYWHERE,
};

static enum anchor take_anchor(struct bw_span *pattern)
{
	enum anchor anchor = bw_span_eat(pattern, "||") ? AT_LABEL :
			     bw_span_eat(pattern, "|") ? AT_HOST : ANYWHERE;
	size_t scheme = bw_canon_scheme(bw_span_bytes(*pattern), pattern->len);

	*pattern = bw_span_from(*pattern, scheme);
	if (scheme || bw_span_eat(pattern, "://") || bw_span_eat(pattern, "*://") ||
	    bw_span_eat(pattern, "http*://"))
		return anchor == ANYWHERE ? AT_HOST : anchor;
	return anchor;
}

static enum bw_parse_error parse_path(struct bw_span pattern, bool exact, bool ended,
				      struct bw_parsed *parsed)
{
	struct bw_span host = bw_span_first(pattern, bw_span_until(pattern, "/?"));
	enum bw_parse_error reason;

	/* Requests have no fragment, and dropping it would widen the rule. */
	if (bw_span_has(pattern, '#'))
		return BW_NARROW_RULE;
	/* An entry with no query takes any, but at the root it would take every path too. */
	if (!ended && bw_span_until(pattern, "?") == pattern.len - 1 &&
	    --pattern.len <= host.len + 1)
		return BW_NARROW_RULE;
	reason = bw_parse_url(pattern, parsed);
	if (reason || *parsed->entry.key.bytes == '[')
		return reason;
	if (bw_key_is_word(parsed->entry.key))
		return BW_WILDCARD;
	/* "||a.example/" is every page, on the subdomains too. */
	if (!ended && !exact && bw_key_is_exact(parsed->entry.key)) {
		parsed->entry.key.len--;
		parsed->from_url = false;
	}
	return BW_OK;
}

/*
 * A block that may start anywhere matches more than an entry can, and is not read. An exception
 * of that kind is read for the name that it spells, since leaving it out would block that name.
 */
static enum bw_parse_error parse_pattern(struct bw_span pattern, struct bw_parsed *parsed,
					 unsigned int *flags)
{
	enum anchor anchor = take_anchor(&pattern);
	bool exception = parsed->entry.exception, ended = false;
	bool below = bw_span_eat(&pattern, "*.") || (exception && bw_span_eat(&pattern, "."));
	bool exact = anchor == AT_HOST && !below;
	enum bw_parse_error reason;

	if (anchor == ANYWHERE && (!exception || bw_span_opens(pattern, "-_/?&=^")))
		return below || bw_span_has(pattern, '*') ? BW_WILDCARD : BW_UNANCHORED;
	/* A pattern is open at its end in any case. */
	if (pattern.len > 1 && bw_is_one_of(pattern.text[pattern.len - 2], "/?^"))
		bw_span_chop(&pattern, "*");
	ended |= bw_span_chop(&pattern, "|");
	ended |= bw_span_chop(&pattern, "^");
	if (!pattern.len || bw_span_until(pattern, "*^|") < pattern.len)
		return BW_WILDCARD;
	if (bw_span_until(pattern, "/?") < pattern.len)
		reason = parse_path(pattern, exact, ended, parsed);
	else
		reason = parse_host(pattern, exact, ended || (exact && exception), parsed);
	if (reason)
		return anchor == ANYWHERE ? BW_UNANCHORED : reason;
	if (anchor == ANYWHERE && !below && parsed->entry.kind == BW_KEY &&
	    !parsed->from_url && bw_key_is_word(parsed->entry.key))
		return BW_UNANCHORED;
	if (!below)
		return BW_OK;
	/* A URL always covers its host as well as the subdomains. */
	if (parsed->entry.kind != BW_KEY || parsed->from_url)
		return exception ? BW_OK : BW_WILDCARD;
	*flags |= BW_RULE_SUBDOMAINS;
	return BW_OK;
}

static enum bw_parse_error parse_rule(struct bw_span line, struct bw_parsed *parsed,
				      unsigned int *modifiers)
{
	struct bw_span rule = bw_span_word(&line), pattern;
	enum bw_parse_error reason;

	parsed->entry.exception = bw_span_eat(&rule, "@@");
	if (bw_span_opens(rule, "/") && rule.len > 2 &&
	    (rule.text[rule.len - 1] == '/' || bw_span_contains(rule, "/$")))
		return BW_REGEX;
	pattern = bw_span_cut(&rule, '$');
	reason = parse_modifiers(rule, modifiers);
	if (reason)
		return reason;
	if (!bw_is_end(line) || bw_span_opens(pattern, "<{"))
		return BW_BAD_SYNTAX;
	return parse_pattern(pattern, parsed, modifiers);
}

/* "[Adblock Plus 2.0]", but not "[2001:db8::1]". */
static bool is_heading(struct bw_reader *reader, struct bw_span line)
{
	return bw_span_opens(line, "[") && line.text[line.len - 1] == ']' &&
	       bw_parse_addresses(line, &reader->parsed);
}

static enum bw_parse_error adblock_read(struct bw_reader *reader, struct bw_span line)
{
	unsigned int modifiers = 0;
	enum bw_parse_error reason;

	/* Plain names may stand among the rules, under a heading. */
	if (bw_span_opens(line, "!"))
		return bw_section_line(reader, line) ? BW_OK : BW_BAD_SYNTAX;
	if (unlikely(reader->section.verdict != BW_SECTION_BLOCKS) && adblock_recognise(reader, line))
		bw_section_rule(reader, false);
	if (is_cosmetic(line) || bw_span_starts(line, "[$"))
		return BW_COSMETIC;
	if (bw_span_opens(line, "#") || is_heading(reader, line))
		return BW_OK;
	reason = parse_rule(line, &reader->parsed, &modifiers);
	if (reason)
		return bw_span_starts(line, "@@") ? bw_skip_exception(reader, reason) : reason;
	if (modifiers & BADFILTER) {
		bw_rules_cancel(reader, modifiers & ~BADFILTER);
		return BW_BADFILTER;
	}
	bw_rules_add(reader, modifiers);
	return BW_OK;
}

const struct bw_format bw_adblock_format = {
	.name = "adblock",
	.aliases = "adguard abp ublock",
	.comments = "",
	.has_sections = true,
	.mixes = true,
	.recognise = adblock_recognise,
	.read = adblock_read,
};
