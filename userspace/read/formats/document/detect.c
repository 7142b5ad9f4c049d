// SPDX-License-Identifier: GPL-2.0-only
/* Recognising JSON and YAML. This needs no parser, so a build without one can refuse them. */
#include "read/formats/document/document.h"
#include "read/formats/document/ruleset.h"

#define SAMPLE_LINES 200

static bool is_whole_object(struct bw_span line)
{
	return bw_span_eat(&line, "{") && bw_span_chop(&line, "}") &&
	       bw_span_opens(bw_span_trim(line), "\"");
}

static bool json_recognise(struct bw_reader *reader, struct bw_span line)
{
	(void)reader;
	return is_whole_object(line);
}

bool bw_is_json_lines(const struct bw_member *member)
{
	struct bw_span rest = member->head;
	unsigned int lines = 0, objects = 0;

	while (rest.len) {
		struct bw_span line = bw_span_trim(bw_span_cut(&rest, member->newline));

		if (!line.len || bw_is_comment(line))
			continue;
		if (line.len > BW_LINE_MAX || (!lines && bw_span_opens(line, "{[") && !is_whole_object(line)))
			return false;
		objects += is_whole_object(line);
		lines++;
	}
	return objects && lines > 1;
}

static bool json_claim(struct bw_reader *reader, const struct bw_format *rival)
{
	struct bw_span text = bw_span_trim(reader->member->head);

	while (bw_is_comment(text)) {
		bw_span_cut(&text, reader->member->newline);
		text = bw_span_trim(text);
	}
	if (rival == bw_format_named(reader, json))
		return true;
	if (!bw_span_opens(text, "{[") || bw_is_json_lines(reader->member))
		return false;
	if (bw_span_eat(&text, "{"))
		return !bw_span_trim(text).len || bw_span_opens(bw_span_trim(text), "\"}/");
	text = bw_span_trim(bw_span_from(text, 1));
	if (bw_span_opens(bw_span_from(text, bw_span_within(text, "0123456789")), ","))
		return true;
	return !text.len || bw_span_opens(text, "\"{[") || bw_span_is(text, "]") ||
	       bw_span_starts(text, "//") || bw_span_starts(text, "null");
}

const struct bw_format bw_json_format = {
	.name = "json",
	.aliases = "jsonl ndjson spamhaus-json",
	.comments = "#;",
	.mixes = true,
	.recognise = json_recognise,
	.claim = json_claim,
	.read = bw_json_read_line,
	.read_stream = bw_json_read_stream,
};

/* "key: value", with a key of one word. */
static bool eat_key(struct bw_span *line)
{
	size_t len = bw_span_until(*line, ": \t.,/[");
	struct bw_span rest = bw_span_from(*line, len);

	if (!len || !bw_span_eat(&rest, ":") || (rest.len && !bw_span_opens(rest, " \t")))
		return false;
	*line = bw_span_trim(rest);
	return true;
}

/*
 * Nearly any text is valid YAML. It must start as YAML does, and show structure that a typed list
 * with bullets or a resolver's configuration would not.
 */
static bool yaml_claim(struct bw_reader *reader, const struct bw_format *rival)
{
	unsigned int lines = 0, foreign = 0, keys = 0;
	bool structured = false, after_key = false;
	struct bw_span start = bw_span_trim(reader->member->head);
	struct bw_head_line sample = {};
	struct bw_typed_rule rule;

	if (rival == bw_format_named(reader, unbound) || rival == bw_format_named(reader, hosts_deny))
		return false;
	/* One line may be too long to be sampled. */
	if (!rival && eat_key(&start) && bw_span_opens(start, "[{"))
		return true;
	while (lines < SAMPLE_LINES && bw_head_next(reader->member, &sample)) {
		struct bw_span line = sample.line;
		bool is_item, has_key;

		if (bw_span_opens(line, "#") || bw_span_is(line, "---") || bw_span_starts(line, "%yaml"))
			continue;
		/* Read as a plain list, a fenced set of Clash's would have its exact names widened. */
		if (bw_span_starts(line, "```"))
			continue;
		if (!lines && (bw_span_starts(line, "['") || bw_span_starts(line, "{'") ||
			       bw_span_starts(line, "[{'")))
			return true;
		is_item = bw_span_eat(&line, "- ") || bw_span_is(line, "-");
		line = bw_span_trim(line);
		has_key = eat_key(&line);
		if (!is_item && !has_key) {
			if (!lines)
				return false;
			foreign += !bw_is_one_of(line.text[-1], " \t");
		}
		if (is_item)
			structured |= after_key || (has_key && lines == keys) ||
				      bw_span_opens(line, "'\"{") || bw_parse_rule(line, &rule);
		else if (has_key)
			structured |= bw_span_opens(line, "[{|&") || (after_key && !rival) ||
				      (!line.len && bw_span_starts(sample.line, "payload:"));
		keys += has_key;
		after_key = has_key && !line.len;
		lines++;
	}
	return structured && 10 * foreign < lines;
}

const struct bw_format bw_yaml_format = {
	.name = "yaml",
	.aliases = "yml",
	.comments = "#",
	.claim = yaml_claim,
	.read_stream = bw_yaml_read_stream,
};
