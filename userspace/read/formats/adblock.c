// SPDX-License-Identifier: GPL-2.0-only
/* ||a.example^, @@||b.example^, |c.example^ and ||d.example/path$all */
#include "read/reader.h"

/* The modifiers that leave a rule as wide as it was. Each has the bit of its place. */
static const char *const kept[] = { "badfilter", "important", "all", "document doc", "network" };
#define BADFILTER BIT(0)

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

static enum bw_fault parse_modifiers(struct bw_span list, unsigned int *modifiers)
{
	while (list.len) {
		struct bw_span modifier = bw_span_trim(bw_span_cut(&list, ','));
		size_t i = 0;

		while (i < ARRAY_SIZE(kept) && !bw_span_among(modifier, kept[i]))
			i++;
		if (i == ARRAY_SIZE(kept))
			return BW_MODIFIER;
		*modifiers |= BIT(i);
	}
	return BW_OK;
}

/* A host that nothing ends, as in "||ads.", goes on with anything. */
static enum bw_fault parse_host(struct bw_span host, bool exact, bool ended,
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

static enum bw_fault parse_pattern(struct bw_span pattern, struct bw_parsed *parsed)
{
	bool subdomains = bw_span_eat(&pattern, "||"), ended;
	struct bw_span host;
	enum bw_fault fault;

	if (!subdomains && !bw_span_eat(&pattern, "|"))
		return bw_span_has(pattern, '*') ? BW_WILDCARD : BW_UNANCHORED;
	ended = bw_span_chop(&pattern, "|");
	ended |= bw_span_chop(&pattern, "^");
	pattern = bw_span_from(pattern, bw_canon_scheme(bw_span_bytes(pattern), pattern.len));
	if (!pattern.len || bw_span_until(pattern, "*^|") < pattern.len)
		return BW_WILDCARD;
	host = bw_span_first(pattern, bw_span_until(pattern, "/?"));
	if (host.len == pattern.len)
		return parse_host(host, !subdomains, ended, parsed);
	/* Requests have no fragment, and dropping it would widen the rule. */
	if (bw_span_has(pattern, '#'))
		return BW_NARROW_RULE;
	fault = bw_parse_url(pattern, parsed);
	if (!fault && bw_key_is_word(parsed->entry.key) && *parsed->entry.key.bytes != '[')
		return BW_WILDCARD;
	return fault;
}

static enum bw_fault parse_rule(struct bw_span line, struct bw_parsed *parsed,
				unsigned int *modifiers)
{
	struct bw_span rule = bw_span_word(&line), pattern;
	enum bw_fault fault;

	parsed->entry.exception = bw_span_eat(&rule, "@@");
	if (bw_span_opens(rule, "/") && rule.len > 2 &&
	    (rule.text[rule.len - 1] == '/' || bw_span_contains(rule, "/$")))
		return BW_REGEX;
	pattern = bw_span_cut(&rule, '$');
	fault = parse_modifiers(rule, modifiers);
	if (fault)
		return fault;
	if (!bw_is_end(line) || bw_span_opens(pattern, "<{"))
		return BW_BAD_SYNTAX;
	return parse_pattern(pattern, parsed);
}

/* "[Adblock Plus 2.0]", but not "[2001:db8::1]". */
static bool is_heading(struct bw_reader *reader, struct bw_span line)
{
	return bw_span_opens(line, "[") && line.text[line.len - 1] == ']' &&
	       bw_parse_addresses(line, &reader->parsed);
}

static enum bw_fault adblock_read(struct bw_reader *reader, struct bw_span line)
{
	const struct bw_entry *entry = &reader->parsed.entry;
	unsigned int modifiers = 0;
	enum bw_fault fault;

	if (is_cosmetic(line) || bw_span_starts(line, "[$"))
		return BW_COSMETIC;
	if (bw_span_opens(line, "#") || is_heading(reader, line))
		return BW_OK;
	fault = parse_rule(line, &reader->parsed, &modifiers);
	if (fault)
		return fault;
	if (modifiers & BADFILTER) {
		bw_mark(reader, entry, modifiers & ~BADFILTER);
		return BW_BADFILTER;
	}
	if (!reader->again)
		return bw_hold(reader);
	return bw_is_marked(reader, entry, modifiers) ? BW_BADFILTER : bw_emit(reader);
}

const struct bw_format bw_adblock_format = {
	.name = "adblock",
	.aliases = "adguard abp ublock",
	.comments = "!",
	.mixes = true,
	.recognise = adblock_recognise,
	.read = adblock_read,
};
