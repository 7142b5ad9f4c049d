// SPDX-License-Identifier: GPL-2.0-only
/* add set 192.0.2.0/24 timeout 0 */
#include "core/util/prefix.h"
#include "read/parser/marks.h"
#include "read/parser/reader.h"
#include "read/parser/section.h"
#include "util/util.h"

#define MASKED_SETS_MAX 256
#define DELETED 0		/* a kind of mark */

/* In a set that was created with a netmask, an address stands for its whole prefix. */
struct masked_set {
	char name[32];
	u64 length;
};

struct ipset_state {
	struct masked_set sets[MASKED_SETS_MAX];
	unsigned int count;
	bool has_elements;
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

static struct masked_set *find_masked(struct ipset_state *state, struct bw_span name)
{
	for (struct masked_set *set = state->sets; set < state->sets + state->count; set++)
		if (strlen(set->name) == name.len && !memcmp(set->name, name.text, name.len))
			return set;
	return NULL;
}

static int read_create(struct bw_reader *reader, struct bw_span name, struct bw_span options)
{
	struct ipset_state *state = reader->member->state;
	struct masked_set *old = find_masked(state, name), set = {};

	if (old)
		*old = state->sets[--state->count];
	if (name.len >= sizeof(set.name) || !find_option(&options, "netmask") ||
	    !bw_span_number(bw_span_word(&options), &set.length))
		return 0;
	if (state->count == MASKED_SETS_MAX)
		return bw_error("%s:%llu: more than %d sets have a netmask; split the file",
				reader->member->name, reader->number, MASKED_SETS_MAX);
	memcpy(set.name, name.text, name.len);
	state->sets[state->count++] = set;
	return 0;
}

static void widen(struct bw_entry *entry, u64 length)
{
	if (entry->kind == BW_IPV4 && length <= 32) {
		entry->v4.first = bw_prefix4(entry->v4.first, length).first;
		entry->v4.last = bw_prefix4(entry->v4.last, length).last;
	} else if (entry->kind == BW_IPV6 && length <= 128) {
		entry->v6.first = bw_prefix6(entry->v6.first, length).first;
		entry->v6.last = bw_prefix6(entry->v6.last, length).last;
	}
}

/* What a script deletes is an exception, unless the script adds it again. */
static enum bw_parse_error read_del(struct bw_reader *reader)
{
	const struct ipset_state *state = reader->member->state;
	struct bw_entry *entry = &reader->parsed.entry;

	if (!state->has_elements || (reader->again && !bw_is_marked(reader, entry, DELETED)))
		return BW_NOT_BLOCKING;
	if (!reader->again) {
		bw_mark(reader, entry, DELETED);
		return bw_defer(reader);
	}
	entry->exception = true;
	return bw_emit(reader);
}

static enum bw_parse_error ipset_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span command = take_command(&line), set = bw_span_word(&line), element;
	struct ipset_state *state = reader->member->state;
	const struct masked_set *masked = find_masked(state, set);
	bool adds = bw_span_among(command, "add -A"), allows = false, nomatch;
	enum bw_parse_error reason;

	if (!adds && !bw_span_among(command, "del -D")) {
		if (bw_span_among(command, "create -N") && read_create(reader, set, line))
			reader->failed = true;
		return bw_span_among(command, "create -N flush swap destroy rename commit") ?
		       BW_OK : BW_BAD_SYNTAX;
	}
	if (!reader->again && !bw_section_of_name(reader, set, &allows))
		return BW_OK;
	element = bw_span_word(&line);
	nomatch = find_option(&line, "nomatch");
	if (allows && (nomatch || !adds))
		return BW_NOT_BLOCKING;
	reason = bw_span_has(element, ',') ? BW_NARROW_RULE :
					    bw_parse_addresses(element, &reader->parsed);
	if (reason)
		return allows || nomatch ? bw_skip_exception(reader, reason) : reason;
	if (masked)
		widen(&reader->parsed.entry, masked->length);
	if (!adds)
		return read_del(reader);
	reader->parsed.entry.exception = allows || nomatch;
	if (!reader->parsed.entry.exception) {
		state->has_elements = true;
		bw_marks_clear(reader->member->marks, &reader->parsed.entry, BIT(DELETED));
	}
	return bw_emit(reader);
}

const struct bw_format bw_ipset_format = {
	.name = "ipset",
	.comments = "#",
	.state_size = sizeof(struct ipset_state),
	.recognise = ipset_recognise,
	.read = ipset_read,
};
