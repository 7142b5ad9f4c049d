// SPDX-License-Identifier: GPL-2.0-only
/* local-zone: "a.example." always_nxdomain, and local-data: "a.example. A 0.0.0.0" */
#include "read/formats/record.h"
#include "read/formats/sink.h"

#define BLOCKING "always_nxdomain always_refuse always_null always_deny always_nodata"

/* These answer from local-data if there is any, as for a home network or for safe search. */
#define BLOCKING_WITHOUT_DATA "static redirect refuse deny inform_redirect inform_deny"

static struct bw_span take_keyword(struct bw_span *line)
{
	struct bw_span keyword = bw_span_trim(bw_span_cut(line, ':'));

	*line = bw_span_trim(*line);
	return keyword;
}

static struct bw_span take_value(struct bw_span *line)
{
	struct bw_span value;
	char quote;

	if (!bw_span_opens(*line, "\"'"))
		return bw_span_word(line);
	quote = *line->text;
	*line = bw_span_from(*line, 1);
	value = bw_span_cut(line, quote);
	*line = bw_span_trim(*line);
	return bw_span_trim(value);
}

static bool unbound_recognise(struct bw_reader *reader, struct bw_span line)
{
	(void)reader;
	return bw_span_is(line, "server:") ||
	       (bw_span_among(take_keyword(&line), "local-zone local-data") && line.len);
}

static enum bw_fault read_zone(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span name = take_value(&line), type;

	line = bw_span_cut(&line, '#');
	type = take_value(&line);
	if (!type.len)
		return BW_BAD_SYNTAX;
	if (bw_span_is(name, "."))
		return BW_WILDCARD;
	if (bw_span_is(type, "always_transparent"))
		return bw_emit_name(reader, name, false, true);
	if (bw_span_among(type, BLOCKING))
		return bw_emit_name(reader, name, false, false);
	if (!bw_span_among(type, BLOCKING_WITHOUT_DATA))
		return BW_NOT_BLOCKING;
	if (!reader->again)
		return bw_parse_name(name, false, &reader->parsed) ?: bw_hold(reader);
	bw_parse_name(name, false, &reader->parsed);
	if (bw_span_among(name, "localhost localhost."))
		return BW_LOCAL_NAME;
	return bw_is_marked(reader, &reader->parsed.entry, 0) ? BW_REAL_ADDRESS : bw_emit(reader);
}

/* Marks each zone that the name could be in. */
static void mark_zones(struct bw_reader *reader)
{
	struct bw_entry zone = reader->parsed.entry;

	for (; zone.key.len; zone.key.len--)
		if (zone.key.bytes[zone.key.len - 1] == '.')
			bw_mark(reader, &zone, 0);
}

static enum bw_fault read_data(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span record = take_value(&line), name = bw_span_word(&record);
	struct bw_span type = bw_take_record_type(&record), data = bw_span_word(&record);
	enum bw_fault fault = bw_parse_name(name, false, &reader->parsed);

	if (fault || !data.len)
		return fault ?: BW_BAD_SYNTAX;
	if (!bw_span_among(type, "a aaaa cname ptr"))
		return BW_NOT_BLOCKING;
	if (bw_is_sink(data))
		return bw_emit_sunk_name(reader, name);
	mark_zones(reader);
	return BW_REAL_ADDRESS;
}

static enum bw_fault unbound_read(struct bw_reader *reader, struct bw_span line)
{
	bool has_colon = bw_span_has(line, ':');
	struct bw_span keyword = take_keyword(&line);

	if (bw_span_is(keyword, "local-zone"))
		return read_zone(reader, line);
	if (bw_span_is(keyword, "local-data"))
		return read_data(reader, line);
	if (!has_colon || bw_span_until(keyword, " \t.<") < keyword.len)
		return BW_BAD_SYNTAX;
	return bw_span_is(keyword, "server") && bw_is_end(line) ? BW_OK : BW_NOT_BLOCKING;
}

const struct bw_format bw_unbound_format = {
	.name = "unbound",
	.comments = "#;",
	.recognise = unbound_recognise,
	.read = unbound_read,
};
