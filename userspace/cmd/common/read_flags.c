// SPDX-License-Identifier: GPL-2.0-only
/* The flags that say how to read a FILE. The configuration file has keys of the same names. */
#include "cmd/common/args.h"
#include "input/source.h"

/* Not printable, so that they have no short form. */
enum { FORMAT = 0x400, COLUMN, SUBDOMAINS, STRICT, WHERE, OPTION_APPROXIMATE = 0x4150 };

static const struct argp_option flags[] = {
	{ "format", FORMAT, "NAME", 0, "Do not guess the format: it is", 0 },
	{ "column", COLUMN, "NAME|N", 0, "Read the entries from this column of a table", 0 },
	{ "where", WHERE, "KEY=VALUE[,VALUE...]", 0,
	  "Read only the rows or objects in which KEY has one of these values. Can be given more than once",
	  0 },
	{ "subdomains", SUBDOMAINS, "yes|no", 0,
	  "Set whether names also match their subdomains (default: depends on the format)", 0 },
	{ "strict", STRICT, NULL, 0, "Fail on an invalid or unsupported line instead of skipping it",
	  0 },
	{}
};

static error_t parse_read(int key, char *arg, struct argp_state *state)
{
	for (const struct argp_option *flag = flags; flag->name; flag++)
		if (flag->key == key)
			return bw_read_option(state->input, flag->name, arg) < 0 ? EINVAL : 0;
	return ARGP_ERR_UNKNOWN;
}

static char *filter_help(int key, const char *text, void *input)
{
	(void)input;
	return (key == FORMAT ? bw_with_format_names(text) : NULL) ?: (char *)text;
}

const struct argp bw_read_argp = {
	.options = flags,
	.parser = parse_read,
	.help_filter = filter_help,
};

static error_t parse_source(int key, char *arg, struct argp_state *state)
{
	struct bw_source *source = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &source->read;
		return 0;
	case OPTION_APPROXIMATE:
		return bw_source_set(source, "approximate", arg) < 0 ? EINVAL : 0;
	case 'n':
		return bw_source_set(source, "capacity", arg) < 0 ? EINVAL : 0;
	}
	return ARGP_ERR_UNKNOWN;
}

const struct argp bw_source_argp = {
	.options = (const struct argp_option[]){
		{ .name = "approximate", .key = OPTION_APPROXIMATE, .arg = "P",
		  .doc = "To save memory, store names, URLs and single IPv6 addresses only in a Bloom filter, with a false positive rate of at most P per lookup" },
		{ .name = "capacity", .key = 'n', .arg = "N",
		  .doc = "Make the Bloom filter large enough for N entries, and fill it while the input is read" },
		{}
	},
	.parser = parse_source,
	.children = (const struct argp_child[]){ { .argp = &bw_read_argp }, {} },
};
