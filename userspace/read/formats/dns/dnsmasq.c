// SPDX-License-Identifier: GPL-2.0-only
/* address=/a.example/b.example/#, local=/a.example/, host-record=a.example,0.0.0.0 */
#include "read/formats/dns/sinkhole.h"
#include "read/parser/holes.h"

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

enum effect {
	BLOCKS,
	PASSES,			/* "server=/ok.a.example/#" sends a name back to the usual servers */
	FORWARDS,
	MAPS,
};

/* "*.a.example" leaves a.example out, but ".a.example" does not. */
static enum bw_parse_error read_domain(struct bw_reader *reader, struct bw_span name,
				       enum effect effect)
{
	enum bw_parse_error unblocked = effect == MAPS ? BW_REAL_ADDRESS : BW_NOT_BLOCKING, reason;
	bool only_subdomains = bw_span_eat(&name, "*.");

	if (!name.len)
		return BW_NOT_BLOCKING;
	if (bw_span_is(name, "#"))
		return effect == BLOCKS ? BW_WILDCARD : unblocked;
	bw_span_eat(&name, ".");
	reason = bw_parse_name(name, false, &reader->parsed);
	if (effect == BLOCKS)
		return reason ?: only_subdomains ? bw_emit_subdomains(reader) : bw_emit_block(reader);
	if (reason)
		return bw_skip_exception(reader, effect == PASSES ? reason : unblocked);
	if (effect == PASSES)
		return bw_emit_pass(reader, only_subdomains);
	return only_subdomains ? bw_emit_wildcard_hole(reader, unblocked) :
				 bw_emit_hole(reader, unblocked);
}

static enum bw_parse_error read_domains(struct bw_reader *reader, struct bw_span value,
					bool is_address)
{
	enum bw_parse_error reason = BW_OK;
	enum effect effect = BLOCKS;
	struct bw_span target;
	const char *last;

	if (!bw_span_eat(&value, "/"))
		return is_address ? BW_BAD_SYNTAX : BW_NOT_BLOCKING;
	last = memrchr(value.text, '/', value.len);
	if (!last)
		return BW_BAD_SYNTAX;
	target = bw_span_from(value, last + 1 - value.text);
	value.len -= target.len;
	if (bw_span_is(target, "#"))
		effect = is_address ? BLOCKS : PASSES;
	else if (is_address && target.len && !bw_is_sink(target))
		effect = MAPS;
	else if (!is_address && target.len)
		effect = FORWARDS;
	/* No server is at this address, so it opens no hole. */
	if (effect == FORWARDS && bw_span_among(target, "0.0.0.0 ::"))
		return BW_NOT_BLOCKING;
	while (value.len)
		reason = read_domain(reader, bw_span_cut(&value, '/'), effect) ?: reason;
	return reason;
}

/* Names, then addresses, then perhaps a time to live. */
static enum bw_parse_error read_host_record(struct bw_reader *reader, struct bw_span value)
{
	struct bw_span names = bw_span_first(value, 0), rest = value;
	bool has_address = false, real = false;
	enum bw_parse_error reason = BW_OK;
	struct bw_entry address;

	while (rest.len) {
		struct bw_span field = bw_span_cut(&rest, ',');

		if (bw_parse_address(field, &address)) {
			has_address = true;
			real |= !bw_is_sink(field);
		} else if (!has_address) {
			names.len = value.len - rest.len;
		}
	}
	if (!has_address || !names.len)
		return BW_BAD_SYNTAX;
	while (names.len) {
		struct bw_span name = bw_span_cut(&names, ',');

		if (!real)
			reason = bw_emit_sunk_name(reader, name) ?: reason;
		else if (!bw_parse_name(name, true, &reader->parsed))
			bw_emit_hole(reader, BW_REAL_ADDRESS);
		else
			reason = BW_REAL_ADDRESS;
	}
	return reason;
}

/* Aliases, then their target, then perhaps a time to live. */
static enum bw_parse_error read_cname(struct bw_reader *reader, struct bw_span value)
{
	struct bw_span alias = bw_span_cut(&value, ',');
	enum bw_parse_error reason = BW_NOT_BLOCKING;
	u64 seconds;

	for (; value.len && !bw_span_number(value, &seconds); alias = bw_span_cut(&value, ','))
		if (!bw_parse_name(alias, true, &reader->parsed))
			reason = bw_emit_hole(reader, BW_NOT_BLOCKING);
	return reason;
}

static enum bw_parse_error dnsmasq_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span option = take_option(&line);

	if (bw_span_among(option, "address local server"))
		return read_domains(reader, line, bw_span_is(option, "address"));
	if (bw_span_is(option, "host-record"))
		return read_host_record(reader, line);
	if (bw_span_is(option, "cname"))
		return read_cname(reader, line);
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
