// SPDX-License-Identifier: GPL-2.0-only
/* any label at all:192.0.2.1-192.0.2.9 */
#include "read/reader.h"

static enum bw_fault parse(struct bw_span line, struct bw_parsed *parsed)
{
	const char *colon = memrchr(line.text, ':', line.len);
	struct bw_span range;

	if (!colon)
		return BW_BAD_SYNTAX;
	range = bw_span_trim(bw_span_from(line, colon + 1 - line.text));
	return bw_span_has(range, '-') ? bw_parse_addresses(range, parsed) : BW_BAD_SYNTAX;
}

static bool peerguardian_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span rest = line;

	/* Unless it is a plain line, with the range in its comment. */
	if (!bw_parse_addresses(bw_span_word(&rest), &reader->parsed) && bw_is_end(rest))
		return false;
	return !parse(line, &reader->parsed);
}

/* A label may start with '#' too, as in "#1 Shop", so such a line is never dropped unseen. */
static enum bw_fault peerguardian_read(struct bw_reader *reader, struct bw_span line)
{
	enum bw_fault fault = parse(line, &reader->parsed);

	if (fault)
		return bw_is_comment(line) ? BW_OK : fault;
	if (*line.text == '#' && !bw_is_digit(line.text[1]))
		return BW_COMMENTED_OUT;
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
