// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "core/util/prefix.h"
#include "extras/count/histogram.h"
#include "extras/log/log.h"
#include "input/collect.h"
#include "input/input.h"
#include "util/json.h"
#include "util/memory.h"
#include "write/output.h"

#define DEFAULT_LIMIT 10

enum {
	OPTION_FIRST = 0x100,
	OPTION_LAST,
	OPTION_FIELD,
	OPTION_AT_LEAST,
	OPTION_PREFIX,
};

struct top {
	struct bw_log_reader reader;
	struct bw_selection selection;
	unsigned int length4, length6;
	struct bw_output output;
	struct bw_histogram *histogram;
};

static void choose_pick(struct argp_state *state, enum bw_pick pick)
{
	struct top *top = state->input;

	if (top->reader.pick != BW_PICK_ALL)
		argp_error(state, "--first, --last and --field cannot be used together: give one of them");
	top->reader.pick = pick;
}

static bool parse_length(const char *text, u64 most, unsigned int *length)
{
	u64 number;

	if (!bw_parse_count(text + (*text == '/'), &number) || number > most)
		return false;
	*length = number;
	return true;
}

static bool parse_lengths(char *text, struct top *top)
{
	return parse_length(strsep(&text, ","), 32, &top->length4) &&
	       (!text || parse_length(text, 128, &top->length6));
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
	struct top *top = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &top->output.json;
		return 0;
	case 'k':
		top->selection.limit = bw_positive_option(state, "-k", value);
		return 0;
	case OPTION_AT_LEAST:
		top->selection.least = bw_positive_option(state, "--at-least", value);
		return 0;
	case OPTION_FIELD:
		top->reader.field = bw_positive_option(state, "--field", value);
		choose_pick(state, BW_PICK_FIELD);
		return 0;
	case OPTION_FIRST:
	case OPTION_LAST:
		choose_pick(state, key == OPTION_FIRST ? BW_PICK_FIRST : BW_PICK_LAST);
		return 0;
	case OPTION_PREFIX:
		if (!parse_lengths(value, top))
			argp_error(state, "--prefix takes an IPv4 length up to 32, and optionally an IPv6 length up to 128, as in 24,64");
		return 0;
	case ARGP_KEY_NO_ARGS:
		argp_error(state, "name at least one LOG, or - for standard input");
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ NULL, 'k', "K", 0, "Print the K most frequent addresses (default 10)", 0 },
		{ "at-least", OPTION_AT_LEAST, "N", 0,
		  "Print the addresses that occur N times or more. All of them are printed, unless you also give -k",
		  0 },
		{ "prefix", OPTION_PREFIX, "V4[,V6]", 0,
		  "Count networks with these prefix lengths, such as 24,64, instead of addresses",
		  0 },
		{ "first", OPTION_FIRST, NULL, 0, "Count only the first address of each line", 0 },
		{ "last", OPTION_LAST, NULL, 0, "Count only the last address of each line", 0 },
		{ "field", OPTION_FIELD, "N", 0,
		  "Count only the address in field N of each line. Fields are numbered as in awk",
		  0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "LOG...",
	.doc = "Print the most frequent IPv4 and IPv6 addresses in any text log, each with its exact count. Addresses with the same count are sorted by address.\vRemote clients control parts of a log line, and can put any address there. For a ban list, use --first, --last or --field to count only the address that the server wrote.\n\n"
	       "Examples:\n"
	       "  bloomwall top --first /var/log/nginx/access.log*\n"
	       "  journalctl -u ssh -g 'Failed password' |\n"
	       "    bloomwall top --last --at-least 20 --prefix 24,64 - |\n"
	       "    sudo bloomwall load ssh -",
	.children = (const struct argp_child[]){
		{ .argp = &bw_json_argp }, { .argp = &bw_memory_argp }, {}
	},
};

static struct bw_entry network_of(const struct top *top, const struct bw_entry *address)
{
	struct bw_entry network = { .kind = address->kind };

	if (address->kind == BW_IPV4)
		network.v4 = bw_prefix4(address->v4.first, top->length4);
	else
		network.v6 = bw_prefix6(address->v6.first, top->length6);
	return network;
}

/* A network is counted as its first address, which takes less memory than a prefix. */
static int count_address(void *context, const struct bw_entry *address)
{
	struct top *top = context;
	struct bw_entry first = network_of(top, address);

	if (first.kind == BW_IPV4)
		first.v4.last = first.v4.first;
	else
		first.v6.last = first.v6.first;
	return bw_histogram_add(top->histogram, &first);
}

static int print_network(void *context, const struct bw_entry *first, u64 count)
{
	struct top *top = context;
	struct bw_entry network = network_of(top, first);

	return bw_output_entry(&top->output, &network, count);
}

int bw_cmd_top(int argc, char **argv)
{
	struct top top = { .reader = { .take = count_address, .context = &top },
			   .selection.most = U64_MAX, .length4 = 32, .length6 = 128 };
	int first = bw_parse_args(&argp, argc, argv, &top), error;

	if (!top.selection.limit)
		top.selection.limit = top.selection.least ? U64_MAX : DEFAULT_LIMIT;
	top.selection.least = top.selection.least ?: 1;
	top.histogram = bw_histogram_new(U64_MAX);
	error = top.histogram ? bw_input_check(argv + first, argc - first) : -1;
	for (int i = first; i < argc && !error; i++)
		error = bw_log_read(argv[i], &top.reader);
	error = error ?: bw_histogram_rank(top.histogram, &top.selection, print_network, &top) ?:
		bw_output_end(&top.output);
	bw_histogram_free(top.histogram);
	return error ? BW_EXIT_ERROR : 0;
}
