// SPDX-License-Identifier: GPL-2.0-only
#include "read/formats/dns/sinkhole.h"
#include "read/parser/holes.h"

/* Not 127.0.1.1, to which Debian maps the machine's own name. */
bool bw_is_sink(struct bw_span text)
{
	struct bw_entry address;

	/* Nearly every line of a hosts file starts with one of these. */
	if ((text.len == 7 && !memcmp(text.text, "0.0.0.0", 7)) ||
	    (text.len == 9 && !memcmp(text.text, "127.0.0.1", 9)))
		return true;
	if (!bw_parse_address(text, &address))
		return bw_span_is(text, "0");
	if (address.kind == BW_IPV6)
		return !address.v6.first.hi && address.v6.first.lo <= 1;
	return address.v4.first >> 24 == 0 || address.v4.first >> 8 == 0x7f0000 ||
	       address.v4.first == U32_MAX;
}

/* Also "localhost4.localdomain4" and the like. */
bool bw_is_local_name(struct bw_key key)
{
	struct bw_span name = { (const char *)key.bytes, key.len };

	return bw_key_is_word(key) || bw_span_starts(name, "localhost.") ||
	       (bw_span_starts(name, "localdomain") && bw_span_contains(name, ".localhost"));
}

enum bw_parse_error bw_emit_sunk_name(struct bw_reader *reader, struct bw_span name)
{
	enum bw_parse_error reason = bw_parse_name(name, true, &reader->parsed);

	if (reason)
		return bw_is_sink(name) ? BW_LOCAL_NAME : reason;
	return bw_is_local_name(reader->parsed.entry.key) ? BW_LOCAL_NAME : bw_emit_block(reader);
}

enum bw_parse_error bw_emit_mapped_name(struct bw_reader *reader, struct bw_span name)
{
	enum bw_parse_error reason = bw_parse_name(name, true, &reader->parsed);

	if (reason)
		return reason;
	return bw_is_local_name(reader->parsed.entry.key) ? BW_LOCAL_NAME :
							    bw_emit_hole(reader, BW_REAL_ADDRESS);
}
