// SPDX-License-Identifier: GPL-2.0-only
/* address=/a.example/b.example/#, local=/a.example/, host-record=a.example,0.0.0.0 */
#include "read/formats/sink.h"

/* A '#' starts a comment only after a blank: elsewhere it is a value. */
static struct bw_span take_option(struct bw_span *line)
{
	struct bw_span option;

	bw_span_eat(line, "--");
	option = bw_span_trim(bw_span_cut(line, '='));
	*line = bw_span_trim(*line);
	*line = bw_span_word(line);
	return option;
}

static bool dnsmasq_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span option = take_option(&line);

	(void)reader;
	return bw_span_among(option, "address local server ipset nftset") ?
	       bw_span_opens(line, "/") : bw_span_is(option, "host-record") && line.len;
}

static enum bw_fault read_domain(struct bw_reader *reader, struct bw_span name, bool exception)
{
	if (bw_span_is(name, "#"))
		return BW_WILDCARD;
	if (!name.len)
		return BW_NOT_BLOCKING;
	if (!bw_span_eat(&name, "*."))
		bw_span_eat(&name, ".");
	return bw_emit_name(reader, name, false, exception);
}

static enum bw_fault read_domains(struct bw_reader *reader, struct bw_span value, bool is_address)
{
	enum bw_fault fault = BW_OK;
	struct bw_span target;
	const char *last;
	bool exception;

	if (!bw_span_eat(&value, "/"))
		return is_address ? BW_BAD_SYNTAX : BW_NOT_BLOCKING;
	last = memrchr(value.text, '/', value.len);
	if (!last)
		return BW_BAD_SYNTAX;
	target = bw_span_from(value, last + 1 - value.text);
	value.len -= target.len;
	/* "server=/ok.a.example/#" sends a name back to the usual servers. */
	exception = !is_address && bw_span_is(target, "#");
	if (target.len && !bw_span_is(target, "#") && !(is_address && bw_is_sink(target)))
		return is_address ? BW_REAL_ADDRESS : BW_NOT_BLOCKING;
	while (value.len)
		fault = read_domain(reader, bw_span_cut(&value, '/'), exception) ?: fault;
	return fault;
}

/* Names, then addresses, then perhaps a time to live. */
static enum bw_fault read_host_record(struct bw_reader *reader, struct bw_span value)
{
	struct bw_span names = bw_span_first(value, 0), rest = value;
	enum bw_fault fault = BW_OK;
	struct bw_entry address;
	bool sunk = false;

	while (rest.len) {
		struct bw_span field = bw_span_cut(&rest, ',');

		if (bw_parse_address(field, &address) && !bw_is_sink(field))
			return BW_REAL_ADDRESS;
		sunk |= bw_parse_address(field, &address);
		if (!sunk)
			names.len = value.len - rest.len;
	}
	if (!sunk || !names.len)
		return BW_BAD_SYNTAX;
	while (names.len)
		fault = bw_emit_sunk_name(reader, bw_span_cut(&names, ',')) ?: fault;
	return fault;
}

static enum bw_fault dnsmasq_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span option = take_option(&line);

	if (bw_span_among(option, "address local server"))
		return read_domains(reader, line, bw_span_is(option, "address"));
	if (bw_span_is(option, "host-record"))
		return read_host_record(reader, line);
	if (option.len && bw_span_within(option, "abcdefghijklmnopqrstuvwxyz-") == option.len &&
	    (line.len || bw_span_has(option, '-')))
		return BW_NOT_BLOCKING;
	return BW_BAD_SYNTAX;
}

const struct bw_format bw_dnsmasq_format = {
	.name = "dnsmasq",
	.comments = "#;!",
	.mixes = true,
	.recognise = dnsmasq_recognise,
	.read = dnsmasq_read,
};
