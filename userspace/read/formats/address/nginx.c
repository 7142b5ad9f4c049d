// SPDX-License-Identifier: GPL-2.0-only
/* nginx's "deny 192.0.2.0/24;" and "allow 192.0.2.7;". The first that matches decides. */
#include "read/parser/reader.h"

/* Takes off a directive and its ';', or a block's opening or closing. */
static struct bw_span next_directive(struct bw_span *line)
{
	struct bw_span directive = bw_span_first(*line, bw_span_until(*line, ";{}"));

	*line = bw_span_trim(bw_span_from(*line, min(directive.len + 1, line->len)));
	return bw_span_trim(directive);
}

static struct bw_span without_comment(struct bw_span line)
{
	return bw_span_trim(bw_span_cut(&line, '#'));
}

static struct bw_span unquoted(struct bw_span text)
{
	if (text.len >= 2 && bw_span_opens(text, "\"'") && text.text[text.len - 1] == *text.text)
		return (struct bw_span){ text.text + 1, text.len - 2 };
	return text;
}

static bool nginx_recognise(struct bw_reader *reader, struct bw_span line)
{
	if (!bw_span_has(line, ';'))
		return false;
	for (line = without_comment(line); bw_span_has(line, ';');) {
		struct bw_span directive = next_directive(&line);

		if (bw_span_among(bw_span_trim(bw_span_word(&directive)), "deny allow") &&
		    (bw_span_is(directive, "all") ||
		     !bw_parse_addresses(unquoted(directive), &reader->parsed)))
			return true;
	}
	return false;
}

/* A whole configuration has more other directives than rules. */
static bool nginx_claim(struct bw_reader *reader, const struct bw_format *rival)
{
	struct bw_head_line sample = {};

	while (!rival && bw_head_next(reader->member, &sample))
		if (nginx_recognise(reader, sample.line))
			return true;
	return false;
}

static enum bw_parse_error read_directive(struct bw_reader *reader, struct bw_span directive)
{
	struct bw_span name = bw_span_trim(bw_span_word(&directive));
	bool allows = bw_span_is(name, "allow");
	enum bw_parse_error reason;

	if (!allows && !bw_span_is(name, "deny"))
		return bw_span_until(name, ".:") < name.len ? BW_UNKNOWN_RULE : BW_SETTING;
	if (bw_span_is(directive, "all"))
		return allows ? BW_NOT_BLOCKING : BW_EVERYTHING;
	reason = bw_parse_addresses(unquoted(directive), &reader->parsed);
	if (reason)
		return allows ? bw_skip_exception(reader, reason) : reason;
	reader->parsed.entry.exception = allows;
	return bw_emit_in_order(reader);
}

static enum bw_parse_error nginx_read(struct bw_reader *reader, struct bw_span line)
{
	enum bw_parse_error result = BW_OK;

	line = without_comment(line);
	if (bw_span_until(line, ";{}") == line.len && !bw_span_starts(line, "deny") &&
	    !bw_span_starts(line, "allow"))
		return BW_UNKNOWN_RULE;
	while (line.len) {
		struct bw_span directive = next_directive(&line);
		enum bw_parse_error reason = directive.len ? read_directive(reader,
									    directive) : BW_OK;

		if (reason && (!result || reason < result))
			result = reason;
	}
	return result;
}

const struct bw_format bw_nginx_format = {
	.name = "nginx",
	.comments = "#",
	.mixes = true,
	.recognise = nginx_recognise,
	.claim = nginx_claim,
	.read = nginx_read,
};
