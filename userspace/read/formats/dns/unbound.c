// SPDX-License-Identifier: GPL-2.0-only
/* local-zone: "a.example." always_nxdomain, and local-data: "a.example. A 0.0.0.0" */
#include "read/formats/dns/record.h"
#include "read/formats/dns/sinkhole.h"
#include "read/parser/holes.h"

#define BLOCKING "always_nxdomain always_refuse always_null always_deny always_nodata refuse deny inform_deny"
#define CLAUSES "server forward-zone stub-zone auth-zone view rpz"
#define RESOLVING "transparent typetransparent inform"

/* A static zone with real data is a home network, and such a redirect is for safe search. */
enum mark {
	DATA_INSIDE,
	DATA_AT_TOP,
};

struct unbound_state {
	bool in_forward_zone;
};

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
	if (bw_span_among(line, "server: forward-zone: stub-zone:"))
		return true;
	if (bw_span_eat(&line, "server:"))
		line = bw_span_trim(line);
	return bw_span_among(take_keyword(&line), "local-zone local-data forward-addr") && line.len;
}

/* A zone that answers from local-data, and so blocks only if there is none. */
static enum bw_parse_error read_data_zone(struct bw_reader *reader, enum mark data)
{
	if (!reader->again) {
		bw_expect_block(reader, data);
		return bw_defer(reader);
	}
	if (!bw_is_marked(reader, &reader->parsed.entry, data))
		return bw_emit(reader);
	return data == DATA_AT_TOP ? bw_emit_hole(reader, BW_REAL_ADDRESS) : BW_REAL_ADDRESS;
}

static enum bw_parse_error read_zone(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span name = take_value(&line), type;
	enum bw_parse_error reason;

	line = bw_span_cut(&line, '#');
	type = take_value(&line);
	if (!type.len)
		return BW_BAD_SYNTAX;
	reason = bw_span_is(name, ".") ? BW_WILDCARD : bw_parse_name(name, false, &reader->parsed);
	if (bw_span_among(type, BLOCKING))
		return reason ?: bw_emit_block(reader);
	if (bw_span_is(type, "always_transparent"))
		return bw_skip_exception(reader, reason) ?: bw_emit_pass(reader, false);
	if (bw_span_among(type, RESOLVING))
		return reason ? BW_NOT_BLOCKING : bw_emit_hole(reader, BW_NOT_BLOCKING);
	if (!bw_span_among(type, "static redirect inform_redirect"))
		return BW_NOT_BLOCKING;
	if (bw_span_among(name, "localhost localhost."))
		return BW_LOCAL_NAME;
	return reason ?: read_data_zone(reader, bw_span_is(type, "static") ? DATA_INSIDE : DATA_AT_TOP);
}

/* Marks each zone that the name could be in. */
static void mark_zones(struct bw_reader *reader)
{
	struct bw_entry zone = reader->parsed.entry;

	bw_mark(reader, &zone, DATA_AT_TOP);
	for (; zone.key.len; zone.key.len--)
		if (zone.key.bytes[zone.key.len - 1] == '.')
			bw_mark(reader, &zone, DATA_INSIDE);
}

static enum bw_parse_error read_data(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span record = take_value(&line), name = bw_span_word(&record);
	struct bw_span type = bw_take_record_type(&record), data = bw_span_word(&record);
	enum bw_parse_error reason = bw_parse_name(name, false, &reader->parsed);

	if (reason || !data.len)
		return reason ?: BW_BAD_SYNTAX;
	if (!bw_span_among(type, "a aaaa cname ptr"))
		return BW_NOT_BLOCKING;
	if (bw_is_sink(data))
		return bw_emit_sunk_name(reader, name);
	mark_zones(reader);
	return bw_parse_name(name, true, &reader->parsed) ?: bw_emit_hole(reader, BW_REAL_ADDRESS);
}

static enum bw_parse_error unbound_read(struct bw_reader *reader, struct bw_span line)
{
	struct unbound_state *state = reader->member->state;
	bool has_colon = bw_span_has(line, ':');
	struct bw_span keyword = take_keyword(&line);

	/* A clause may have its first option on the same line. */
	if (has_colon && bw_span_among(keyword, CLAUSES)) {
		state->in_forward_zone = bw_span_among(keyword, "forward-zone stub-zone");
		if (bw_is_end(line))
			return bw_span_is(keyword, "server") ? BW_OK : BW_NOT_BLOCKING;
		keyword = take_keyword(&line);
	}
	if (bw_span_is(keyword, "local-zone"))
		return read_zone(reader, line);
	if (bw_span_is(keyword, "local-data"))
		return read_data(reader, line);
	if (!has_colon || bw_span_until(keyword, " \t.<") < keyword.len)
		return BW_BAD_SYNTAX;
	if (state->in_forward_zone && bw_span_is(keyword, "name") &&
	    !bw_parse_name(take_value(&line), false, &reader->parsed))
		return bw_emit_hole(reader, BW_NOT_BLOCKING);
	return BW_NOT_BLOCKING;
}

const struct bw_format bw_unbound_format = {
	.name = "unbound",
	.comments = "#;",
	.state_size = sizeof(struct unbound_state),
	.recognise = unbound_recognise,
	.read = unbound_read,
};
