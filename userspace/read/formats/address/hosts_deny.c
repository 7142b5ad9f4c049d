// SPDX-License-Identifier: GPL-2.0-only
/* TCP wrappers, as in hosts_access(5): "DAEMONS : CLIENTS [EXCEPT CLIENTS] [: OPTION]..." */
#include "read/parser/reader.h"
#include "util/util.h"

#define SEPARATORS " \t,"

struct hosts_deny_state {
	bool is_allow_file;
	size_t len;			/* of the lines so far that ended with a backslash */
	char rule[BW_LINE_MAX];
};

/* The colons of an IPv6 address are in brackets. */
static struct bw_span next_field(struct bw_span *rule)
{
	struct bw_span field = *rule;
	bool in_brackets = false;

	for (field.len = 0; field.len < rule->len; field.len++) {
		char c = field.text[field.len];

		if (c == ':' && !in_brackets)
			break;
		in_brackets = c == '[' || (in_brackets && c != ']');
	}
	*rule = bw_span_from(*rule, min(field.len + 1, rule->len));
	return bw_span_trim(field);
}

static struct bw_span next_item(struct bw_span *list)
{
	struct bw_span item = bw_span_first(*list, bw_span_until(*list, SEPARATORS));

	*list = bw_span_from(*list, item.len);
	*list = bw_span_from(*list, bw_span_within(*list, SEPARATORS));
	return bw_span_trim(item);
}

/* "192.0.2." and "192.0.2.*" are prefixes, and so is "[2001:db8::]/32". */
static enum bw_parse_error parse_addresses(struct bw_span client, struct bw_parsed *parsed)
{
	struct bw_span octets = client;
	unsigned int dots = 0;
	char text[128];
	int len;

	if (client.len > 100)
		return BW_BAD_SYNTAX;
	if (bw_span_eat(&client, "[")) {
		struct bw_span address = bw_span_cut(&client, ']');

		len = sprintf(text, "%.*s%.*s", (int)address.len, address.text, (int)client.len,
			      client.text);
		return bw_parse_addresses((struct bw_span){ text, len }, parsed);
	}
	while (bw_span_chop(&octets, ".*"))
		continue;
	bw_span_chop(&octets, ".");
	if (octets.len == client.len || bw_span_within(octets, "0123456789.") < octets.len)
		return bw_parse_addresses(client, parsed);
	for (size_t at = 0; at < octets.len; at++)
		dots += octets.text[at] == '.';
	if (dots > 2)
		return BW_BAD_ADDRESS;
	len = sprintf(text, "%.*s%s/%u", (int)octets.len, octets.text, &".0.0.0"[2 * dots],
		      8 * (dots + 1));
	return bw_parse_addresses((struct bw_span){ text, len }, parsed);
}

static enum bw_parse_error parse_client(struct bw_span client, struct bw_parsed *parsed,
					bool *subdomains)
{
	enum bw_parse_error reason = parse_addresses(client, parsed);

	*subdomains = false;
	if (reason != BW_BAD_SYNTAX)
		return reason;
	if (bw_span_is(client, "all"))
		return BW_EVERYTHING;
	if (bw_span_among(client, "local known unknown paranoid") || bw_span_has(client, '@') ||
	    bw_span_opens(client, "/"))
		return BW_NARROW_RULE;
	*subdomains = bw_span_eat(&client, ".") || bw_span_eat(&client, "*.");
	if (!*subdomains && !bw_span_has(client, '.'))
		return BW_LOCAL_NAME;
	return client.len ? bw_parse_name(client, !*subdomains, parsed) : BW_BAD_NAME;
}

/* So that a note such as "blocked: 192.0.2.1" is not taken for a rule. */
static bool is_daemon(struct bw_span name)
{
	if (bw_span_among(name, "all ssh ftp imap pop3 smtp sendmail portmap rpcbind dovecot exim postfix"))
		return true;
	return name.len > 3 && *name.text >= 'a' && bw_span_chop(&name, "d") &&
	       !bw_span_chop(&name, "e") && !bw_span_among(name, "goo foun");
}

static bool hosts_deny_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span daemons, clients, first;
	enum bw_parse_error reason;
	bool subdomains;

	if (!bw_span_has(line, ':'))
		return false;
	daemons = next_field(&line);
	if (!is_daemon(next_item(&daemons)) || bw_span_starts(line, "//"))
		return false;
	clients = next_field(&line);
	first = next_item(&clients);
	reason = parse_client(first, &reader->parsed, &subdomains);
	if (reason)
		return reason == BW_EVERYTHING || reason == BW_NARROW_RULE || bw_span_is(first,
											 "\\");
	return reader->parsed.entry.kind == BW_KEY || !bw_span_has(first, '-');
}

static bool hosts_deny_claim(struct bw_reader *reader, const struct bw_format *rival)
{
	struct bw_head_line sample = {};

	/* The lines that continue a rule look like a plain list. */
	while ((!rival || rival == bw_format_named(reader, plain)) && bw_head_next(reader->member, &sample))
		if (!bw_is_comment(sample.line))
			return bw_span_chop(&sample.line, "\\") &&
			       (hosts_deny_recognise(reader, sample.line) ||
				(bw_span_has(sample.line, ':') && is_daemon(next_field(&sample.line))));
	return false;
}

/* hosts.allow has the same syntax. Only its name, or the title in its comments, tells it apart. */
static int hosts_deny_begin(struct bw_reader *reader)
{
	const struct bw_member *member = reader->member;
	struct hosts_deny_state *state = member->state;
	struct bw_span name = bw_string_span(basename(member->name));
	struct bw_span title = bw_span_from(member->head, bw_span_within(member->head, "# \t\r\n"));

	if (member->options->ignore_headings)
		return 0;
	bw_span_eat(&title, "/etc/");
	state->is_allow_file = bw_span_starts(title, "hosts.allow") ||
			       bw_span_starts(name, "hosts.allow");
	if (state->is_allow_file)
		bw_notice("%s: this is a hosts.allow file, so rules without \": deny\" are read as exceptions",
			  member->name);
	return 0;
}

static bool is_in_allow_file(const struct bw_reader *reader)
{
	const struct hosts_deny_state *state = reader->member->state;

	return reader->member->format == bw_format_named(reader, hosts_deny) &&
	       state->is_allow_file;
}

static enum bw_parse_error read_rule(struct bw_reader *reader, struct bw_span rule)
{
	struct bw_span daemons = next_field(&rule), clients;
	enum bw_parse_error result = BW_OK;
	bool allows = is_in_allow_file(reader);
	unsigned int depth = 0;

	rule = bw_span_trim(bw_span_cut(&rule, '#'));
	if (!daemons.len || !rule.len || bw_span_opens(daemons, "0123456789") ||
	    bw_span_starts(rule, "//"))
		return BW_UNKNOWN_RULE;
	/* People leave the brackets off an IPv6 address. */
	clients = bw_parse_addresses(rule, &reader->parsed) ? next_field(&rule) : rule;
	while (rule.len) {
		struct bw_span option = next_field(&rule);

		if (bw_span_among(option, "allow deny"))
			allows = bw_span_is(option, "allow");
	}
	while (clients.len) {
		struct bw_span client = next_item(&clients);
		enum bw_parse_error reason;
		bool subdomains;

		if (bw_span_is(client, "except")) {
			depth++;
			continue;
		}
		if (!client.len)
			continue;
		reason = parse_client(client, &reader->parsed, &subdomains);
		/* An exception cannot have exceptions of its own. */
		if (depth + allows > 1)
			reason = BW_NARROW_RULE;
		reader->parsed.entry.exception = depth + allows == 1;
		if (reason && reader->parsed.entry.exception && reason != BW_EVERYTHING)
			result = bw_skip_exception(reader, reason);
		else if (reason)
			result = result ?: reason;
		else if (subdomains)
			bw_emit_wildcard_in_order(reader);
		else
			bw_emit_in_order(reader);
	}
	return result;
}

static enum bw_parse_error hosts_deny_read(struct bw_reader *reader, struct bw_span line)
{
	struct hosts_deny_state *state = reader->member->state;
	bool continues;

	if (reader->member->format != bw_format_named(reader, hosts_deny))
		return bw_span_chop(&line, "\\") ? BW_UNKNOWN_RULE : read_rule(reader, line);
	continues = bw_span_chop(&line, "\\");
	if (!continues && !state->len)
		return read_rule(reader, line);
	if (state->len + line.len >= sizeof(state->rule))
		return bw_refuse(reader, "a rule that goes on over several lines is longer than 64 KiB; split it");
	memcpy(state->rule + state->len, line.text, line.len);
	state->len += line.len;
	state->rule[state->len++] = ' ';
	if (continues)
		return BW_OK;
	line = (struct bw_span){ state->rule, state->len };
	state->len = 0;
	return read_rule(reader, line);
}

static int hosts_deny_end(struct bw_reader *reader)
{
	const struct hosts_deny_state *state = reader->member->state;

	if (state->len)
		bw_refuse(reader, "the last rule ends with a backslash, so the file may be truncated");
	return reader->failed ? -1 : 0;
}

const struct bw_format bw_hosts_deny_format = {
	.name = "hosts.deny",
	.aliases = "hosts-deny tcpwrappers",
	.comments = "#",
	.state_size = sizeof(struct hosts_deny_state),
	.mixes = true,
	.recognise = hosts_deny_recognise,
	.claim = hosts_deny_claim,
	.begin = hosts_deny_begin,
	.read = hosts_deny_read,
	.end = hosts_deny_end,
};
