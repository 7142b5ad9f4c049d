// SPDX-License-Identifier: GPL-2.0-only
/* The flags that say how to read a FILE. The configuration file has keys of the same names. */
#include "cmd/common/args.h"
#include "input/source.h"

/* Not printable, so that they have no short form. */
enum { FORMAT = 0x400, COLUMN, SUBDOMAINS, STRICT, WHERE, OPTION_APPROXIMATE = 0x4150 };

static const struct argp_option flags[] = {
	{ "format", FORMAT, "NAME", 0, "Do not guess the format: it is", 0 },
	{ "column", COLUMN, "NAME|N", 0, "The column of a table that holds the entries", 0 },
	{ "where", WHERE, "KEY=VALUE[,VALUE...]", 0,
	  "Keep only the rows or objects that have one of these values; may be repeated", 0 },
	{ "subdomains", SUBDOMAINS, "yes|no", 0,
	  "Whether names cover their subdomains, whatever the format says", 0 },
	{ "strict", STRICT, NULL, 0, "Fail on any unreadable or unsupported line", 0 },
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
		  .doc = "Keep names, URLs and single IPv6 addresses in a Bloom filter alone, where a lookup matches wrongly with chance at most P" },
		{ .name = "capacity", .key = 'n', .arg = "N",
		  .doc = "Size that filter for N entries, and fill it as the input streams past" },
		{}
	},
	.parser = parse_source,
	.children = (const struct argp_child[]){ { .argp = &bw_read_argp }, {} },
};
