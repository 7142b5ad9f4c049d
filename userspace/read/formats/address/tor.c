// SPDX-License-Identifier: GPL-2.0-only
/* Tor's exit list. Of the lines about a relay, only "ExitAddress 192.0.2.7 DATE" has an entry. */
#include "read/parser/reader.h"

static bool describes_relay(struct bw_span keyword)
{
	return bw_span_among(keyword, "exitnode published laststatus downloaded @type");
}

static bool tor_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span keyword = bw_span_word(&line);

	if (bw_span_is(keyword, "exitaddress"))
		return bw_parse_address(bw_span_word(&line), &reader->parsed.entry);
	return line.len && describes_relay(keyword) && !bw_span_has(line, '.');
}

static enum bw_parse_error tor_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span keyword = bw_span_word(&line);

	if (!bw_span_is(keyword, "exitaddress"))
		return describes_relay(keyword) ? BW_OK : BW_UNKNOWN_RULE;
	return bw_parse_address(bw_span_word(&line), &reader->parsed.entry) ? bw_emit(reader) :
									      BW_BAD_ADDRESS;
}

const struct bw_format bw_tor_format = {
	.name = "tor",
	.aliases = "exit-addresses",
	.comments = "#",
	.mixes = true,
	.recognise = tor_recognise,
	.read = tor_read,
};
