// SPDX-License-Identifier: GPL-2.0-only
/* any label at all:192.0.2.1-192.0.2.9 */
#include "read/parser/reader.h"

#define ALLOWING_LABELS "allow allowed allowlist whitelist whitelisted"

static enum bw_parse_error parse(struct bw_span line, struct bw_parsed *parsed)
{
	const char *colon = memrchr(line.text, ':', line.len);
	struct bw_span range;

	if (!colon)
		return BW_BAD_SYNTAX;
	range = bw_span_trim(bw_span_from(line, colon + 1 - line.text));
	return bw_span_has(range, '-') ? bw_parse_addresses(range, parsed) : BW_BAD_SYNTAX;
}

/*
 * A label can be anything, so a line counts only if no other reading is possible: the range may
 * be in an entry's comment or query. Among other formats' lines, "Ours: FIRST-LAST" is a remark.
 */
static bool peerguardian_recognise(struct bw_reader *reader, struct bw_span line)
{
	const char *colon = memrchr(line.text, ':', line.len);

	if (parse(line, &reader->parsed) || (reader->member->format && bw_is_one_of(colon[1], " \t")))
		return false;
	return !bw_format_named(reader, plain)->recognise(reader, line) &&
	       !bw_format_named(reader, hosts)->recognise(reader, line) &&
	       !bw_format_named(reader, adblock)->recognise(reader, line);
}

static bool is_commented_out(struct bw_span line)
{
	if (bw_span_eat(&line, "#"))
		return !bw_is_digit(*line.text);
	return bw_span_starts(line, "//") ||
	       (bw_span_opens(line, ";!") && bw_span_opens(bw_span_from(line, 1), " \t"));
}

/* A label may start with '#' too, as in "#1 Shop", so such a line is never dropped unseen. */
static enum bw_parse_error peerguardian_read(struct bw_reader *reader, struct bw_span line)
{
	enum bw_parse_error reason = parse(line, &reader->parsed);
	struct bw_span label;

	if (reason)
		return bw_is_comment(line) ? BW_OK : reason;
	if (is_commented_out(line))
		return BW_COMMENTED_OUT;
	/* A label is mostly a company's name, so only a bare verdict counts as one. */
	label = bw_span_trim(bw_span_cut(&line, ':'));
	if (bw_span_opens(label, "aAwW"))
		reader->parsed.entry.exception = bw_span_among(label, ALLOWING_LABELS);
	return bw_emit(reader);
}

const struct bw_format bw_peerguardian_format = {
	.name = "peerguardian",
	.aliases = "p2p",
	.comments = "",
	.mixes = true,
	.recognise = peerguardian_recognise,
	.read = peerguardian_read,
};
