// SPDX-License-Identifier: GPL-2.0-only
/* 0.0.0.0 a.example b.example # note */
#include "read/formats/dns/sinkhole.h"
#include "read/parser/phrase.h"
#include "read/parser/section.h"

static bool is_address(struct bw_span text)
{
	struct bw_entry address;

	return bw_parse_address(bw_span_cut(&text, '%'), &address);
}

static struct bw_span without_comment(struct bw_span line)
{
	line = bw_span_cut(&line, '#');
	return bw_span_trim(bw_span_cut(&line, ';'));
}

static bool hosts_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span names = without_comment(line), address = bw_span_word(&names);
	struct bw_span name = bw_span_word(&names);

	if (!name.len)
		return false;
	if (bw_span_is(address, "0.0.0.0") && bw_span_is(name, "0.0.0.0"))
		return true;
	if (bw_is_sink(address))
		return bw_span_within(name, "0123456789.-") < name.len && !is_address(name);
	return is_address(address) && !bw_parse_name(name, true, &reader->parsed) &&
	       (!bw_key_is_word(reader->parsed.entry.key) || bw_span_has(address, ':'));
}

/* The line is counted once, at the end of the text, unless all its names are local. */
static enum bw_parse_error read_mapping(struct bw_reader *reader, struct bw_span names)
{
	enum bw_parse_error reason = bw_emit_mapped_name(reader, bw_span_word(&names));

	if (reason && reason != BW_LOCAL_NAME)
		return BW_BAD_SYNTAX;
	while (!bw_is_end(names))
		if (!bw_emit_mapped_name(reader, bw_span_word(&names)))
			reason = BW_OK;
	return reason;
}

static enum bw_parse_error hosts_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span names = without_comment(line), address = bw_span_word(&names);
	struct bw_span comment = bw_span_from(line, names.text + names.len - line.text);
	enum bw_parse_error worst = BW_OK;

	if (bw_span_opens(line, "#;!"))
		return bw_section_line(reader, line) ? BW_OK : BW_BAD_SYNTAX;
	if (!bw_is_sink(address))
		return is_address(address) ? read_mapping(reader, names) : BW_BAD_SYNTAX;
	if (!names.len)
		return BW_LOCAL_NAME;
	/* "0.0.0.0 a.example # do not block" */
	if (unlikely(comment.len) && bw_comment_allows(comment) &&
	    !reader->member->options->ignore_headings)
		return BW_ALLOWED;
	if (unlikely(reader->section.verdict != BW_SECTION_BLOCKS) &&
	    !reader->member->options->ignore_headings) {
		bw_section_rule(reader, true);
		if (reader->section.verdict != BW_SECTION_BLOCKS)
			return reader->section.verdict == BW_SECTION_ALLOWS ? BW_ALLOWED : BW_UNCLEAR;
	}
	while (!bw_is_end(names)) {
		enum bw_parse_error reason = bw_emit_sunk_name(reader, bw_span_word(&names));

		if (reason && (!worst || reason < worst))
			worst = reason;
	}
	return worst;
}

const struct bw_format bw_hosts_format = {
	.name = "hosts",
	.comments = "",
	.has_sections = true,
	.mixes = true,
	.recognise = hosts_recognise,
	.read = hosts_read,
};
