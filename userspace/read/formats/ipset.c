// SPDX-License-Identifier: GPL-2.0-only
/* add set 192.0.2.0/24 timeout 0 */
#include "core/prefix.h"
#include "read/reader.h"

/* In a set that was created with a netmask, an address stands for its whole prefix. */
struct ipset_state {
	char masked_set[32];
	u64 netmask;
};

/* Scripts of ipset commands read as well. */
static struct bw_span take_command(struct bw_span *line)
{
	struct bw_span word;

	do {
		word = bw_span_word(line);
	} while (bw_span_among(word, "ipset -exist -! -q"));
	return word;
}

static bool ipset_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span command = take_command(&line), third;

	bw_span_word(&line);
	third = bw_span_word(&line);
	if (bw_span_among(command, "create -N"))
		return bw_span_has(third, ':');
	return bw_span_among(command, "add -A") &&
	       !bw_parse_addresses(bw_span_cut(&third, ','), &reader->parsed);
}

/* Leaves options at what follows the option. A comment's text is not searched. */
static bool find_option(struct bw_span *options, const char *name)
{
	while (options->len) {
		if (bw_span_eat(options, "\"")) {
			bw_span_cut(options, '"');
			*options = bw_span_trim(*options);
		} else if (bw_span_is(bw_span_word(options), name)) {
			return true;
		}
	}
	return false;
}

static void read_create(struct ipset_state *state, struct bw_span set, struct bw_span options)
{
	if (set.len < sizeof(state->masked_set) && find_option(&options, "netmask") &&
	    bw_span_number(bw_span_word(&options), &state->netmask))
		*(char *)mempcpy(state->masked_set, set.text, set.len) = '\0';
}

static void widen(struct bw_entry *entry, u64 length)
{
	if (entry->kind == BW_IPV4 && length <= 32)
		entry->v4.last = bw_prefix4(entry->v4.last, length).last;
	else if (entry->kind == BW_IPV6 && length <= 128)
		entry->v6.last = bw_prefix6(entry->v6.last, length).last;
}

static enum bw_fault ipset_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span command = take_command(&line), set = bw_span_word(&line), element;
	struct ipset_state *state = reader->member->state;
	enum bw_fault fault;

	if (bw_span_among(command, "create -N flush swap destroy rename commit")) {
		read_create(state, set, line);
		return BW_OK;
	}
	if (!bw_span_among(command, "add -A"))
		return bw_span_among(command, "del -D") ? BW_NOT_BLOCKING : BW_BAD_SYNTAX;
	element = bw_span_word(&line);
	if (bw_span_has(element, ','))
		return BW_NARROW_RULE;
	fault = bw_parse_addresses(element, &reader->parsed);
	if (fault)
		return fault;
	if (set.len == strlen(state->masked_set) && !memcmp(set.text, state->masked_set, set.len))
		widen(&reader->parsed.entry, state->netmask);
	reader->parsed.entry.exception = find_option(&line, "nomatch");
	return bw_emit(reader);
}

const struct bw_format bw_ipset_format = {
	.name = "ipset",
	.comments = "#",
	.state_size = sizeof(struct ipset_state),
	.recognise = ipset_recognise,
	.read = ipset_read,
};
