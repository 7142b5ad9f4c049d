// SPDX-License-Identifier: GPL-2.0-only
/* A response policy zone: "a.example CNAME ." and "*.a.example CNAME ." */
#include <stdio.h>

#include "read/formats/dns/record.h"
#include "read/formats/dns/sinkhole.h"
#include "read/parser/holes.h"

#define TYPES "cname a aaaa soa ns txt mx ptr srv dname zonemd rrsig nsec dnskey"
#define NAME_ROOM 1024

/* The names are absolute, but lack the final dot. Under no $ORIGIN, the origin is empty. */
struct rpz_state {
	char apex[NAME_ROOM];		/* the zone's own name, which is no part of a trigger */
	char origin[NAME_ROOM];
	char owner[NAME_ROOM];
	char blocked[NAME_ROOM];	/* the last exact name */
	bool in_parentheses;
};

static bool rpz_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span first = bw_span_word(&line), type = bw_take_record_type(&line);

	(void)reader;
	if (bw_span_among(first, "$ttl $origin"))
		return true;
	if (bw_span_among(type, "a aaaa")) {
		struct bw_entry address;

		return bw_parse_address(bw_span_word(&line), &address);
	}
	return bw_span_among(type, "cname soa ns") && line.len;
}

static void resolve(const struct rpz_state *state, struct bw_span name, char *to)
{
	const char *origin = bw_span_chop(&name, ".") ? "" : state->origin;
	char whole[NAME_ROOM];
	int len;

	if (bw_span_is(name, "@"))
		name.len = 0;
	len = snprintf(whole, sizeof(whole), "%.*s%s%s", (int)name.len, name.text,
		       name.len && *origin ? "." : "", origin);
	if (len >= NAME_ROOM || bw_span_has(name, '\0'))
		len = sprintf(whole, "?");
	for (int at = 0; at <= len; at++)
		to[at] = bw_lower(whole[at]);
}

static struct bw_span trigger_of(const struct rpz_state *state)
{
	struct bw_span owner = bw_string_span(state->owner), name = owner;

	if (!*state->apex || !bw_span_chop(&name, state->apex))
		return owner;
	return !name.len || bw_span_chop(&name, ".") ? name : owner;
}

/* Feeds follow each name with its wildcard, and such a pair needs no second look at the end. */
static enum bw_parse_error read_block(struct bw_reader *reader, struct bw_span name, bool exact)
{
	struct rpz_state *state = reader->member->state;

	if (exact) {
		*(char *)mempcpy(state->blocked, name.text, name.len) = '\0';
		return bw_emit_block(reader);
	}
	return bw_span_is(name, state->blocked) ? bw_emit_block(reader) : bw_emit_subdomains(reader);
}

/* An older way to write a passthru is a CNAME to the name itself. */
static bool is_passthru(struct bw_span name, struct bw_span data)
{
	bw_span_chop(&data, ".");
	return bw_span_is(data, "rpz-passthru") ||
	       (data.len == name.len && name.len && !strncasecmp(data.text, name.text, name.len));
}

static enum bw_parse_error read_policy(struct bw_reader *reader, struct bw_span name,
				       struct bw_span type,
				       struct bw_span data)
{
	bool is_cname = bw_span_is(type, "cname"), passes = is_cname && is_passthru(name, data);
	bool blocks = is_cname ? bw_span_among(data, ". *. rpz-drop.") : bw_is_sink(data);
	enum bw_parse_error unblocked = is_cname ? BW_NOT_BLOCKING : BW_REAL_ADDRESS, reason;
	bool exact = !bw_span_eat(&name, "*.");

	if (!is_cname && !bw_span_among(type, "a aaaa"))
		return BW_NOT_BLOCKING;
	/* These are about the addresses in an answer, its name servers or who asks. */
	if (bw_span_chop(&name, ".rpz-ip") || bw_span_chop(&name, ".rpz-nsip") ||
	    bw_span_chop(&name, ".rpz-nsdname") || bw_span_chop(&name, ".rpz-client-ip"))
		reason = BW_NARROW_RULE;
	else
		reason = bw_parse_name(name, exact, &reader->parsed);
	if (!reason && blocks && exact && !is_cname)
		return bw_emit_sunk_name(reader, name);
	if (passes)
		return bw_skip_exception(reader, reason) ?: bw_emit_pass(reader, !exact);
	if (blocks)
		return reason ?: read_block(reader, name, exact);
	if (reason)
		return unblocked;
	return exact ? bw_emit_hole(reader, unblocked) : bw_emit_wildcard_hole(reader, unblocked);
}

/* An indented record continues the last owner, unless it plainly starts with its own. */
static bool has_owner(const struct bw_reader *reader, struct bw_span line)
{
	struct bw_span first;

	if (!bw_span_opens(reader->line, " \t"))
		return true;
	first = bw_span_first(line, bw_span_until(line, " \t"));
	return bw_span_has(first, '.') || !bw_span_among(bw_take_record_type(&line), TYPES);
}

static enum bw_parse_error read_record(struct bw_reader *reader, struct bw_span line)
{
	struct rpz_state *state = reader->member->state;
	struct bw_span type, name;

	if (has_owner(reader, line))
		resolve(state, bw_span_word(&line), state->owner);
	type = bw_take_record_type(&line);
	if (!bw_span_among(type, TYPES) || !line.len)
		return BW_BAD_SYNTAX;
	state->in_parentheses = bw_span_has(line, '(') && !bw_span_has(line, ')');
	if (bw_span_is(type, "soa"))
		strcpy(state->apex, state->owner);
	name = trigger_of(state);
	if (bw_span_is(type, "ns") || (!name.len && !bw_span_is(type, "cname")))
		return BW_OK;
	return read_policy(reader, name, type, bw_span_word(&line));
}

static enum bw_parse_error rpz_read(struct bw_reader *reader, struct bw_span line)
{
	struct rpz_state *state = reader->member->state;
	struct bw_span directive;

	line = bw_span_trim(bw_span_cut(&line, ';'));
	if (state->in_parentheses) {
		state->in_parentheses = !bw_span_has(line, ')');
		/* Only numbers and names belong here: a lost ')' must not swallow the rules. */
		if (!rpz_recognise(reader, line))
			return BW_OK;
	}
	if (!bw_span_opens(line, "$"))
		return read_record(reader, line);
	directive = bw_span_word(&line);
	if (!bw_span_is(directive, "$origin"))
		return bw_span_is(directive, "$ttl") ? BW_OK : BW_NARROW_RULE;
	resolve(state, bw_span_word(&line), state->origin);
	if (!*state->apex)
		strcpy(state->apex, state->origin);
	return BW_OK;
}

const struct bw_format bw_rpz_format = {
	.name = "rpz",
	.comments = ";#",
	.state_size = sizeof(struct rpz_state),
	.recognise = rpz_recognise,
	.read = rpz_read,
};
