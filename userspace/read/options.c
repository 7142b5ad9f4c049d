// SPDX-License-Identifier: GPL-2.0-only
#include "cli/cli.h"
#include "read/reader.h"

#define FORMAT_NAMES "plain, urls, hosts, adblock, dnsmasq, unbound, rpz, ipset, csv, json, dshield, peerguardian or emule"

/* Not printable, so that they have no short form. */
enum { FORMAT = 0x400, COLUMN, SUBDOMAINS, STRICT };

static const struct argp_option flags[] = {
	{ "format", FORMAT, "NAME", 0, "Do not guess the format: it is " FORMAT_NAMES, 0 },
	{ "column", COLUMN, "NAME|N", 0, "The column of a table that holds the entries", 0 },
	{ "subdomains", SUBDOMAINS, "yes|no", 0,
	  "Whether names cover their subdomains, whatever the format says", 0 },
	{ "strict", STRICT, NULL, 0, "Fail on any unreadable or unsupported line", 0 },
	{}
};

static int set(struct bw_read_options *options, int key, const char *value)
{
	bool yes;

	switch (key) {
	case FORMAT:
		options->format = value && strcmp(value, "auto") ? value : NULL;
		if (options->format && !bw_format_find(value))
			return bw_error("unknown format \"%s\"; use " FORMAT_NAMES, value);
		return 0;
	case COLUMN:
		options->column = value;
		if (!value || !value[strspn(value, "0")])
			return bw_error("--column takes a column's name, or its number from 1");
		return 0;
	case SUBDOMAINS:
		if (bw_parse_switch("--subdomains", value ?: "", &yes))
			return -1;
		options->subdomains = yes ? BW_SUBDOMAINS_YES : BW_SUBDOMAINS_NO;
		return 0;
	case STRICT:
		return bw_parse_switch("--strict", value ?: "yes", &options->strict);
	}
	return 1;
}

int bw_read_option(struct bw_read_options *options, const char *name, const char *value)
{
	for (const struct argp_option *flag = flags; flag->name; flag++)
		if (!strcmp(flag->name, name))
			return set(options, flag->key, value) ?: 1;
	return 0;
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	int result = set(state->input, key, value);

	return result > 0 ? ARGP_ERR_UNKNOWN : result ? EINVAL : 0;
}

const struct argp bw_read_argp = { .options = flags, .parser = parse };
