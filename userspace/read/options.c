// SPDX-License-Identifier: GPL-2.0-only
#include "read/parser/reader.h"
#include "util/util.h"

/* Not printable, so that they have no short form. */
enum { FORMAT = 0x400, COLUMN, SUBDOMAINS, STRICT, WHERE };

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

/* Returns the text followed by "a, b or c", for the caller to free; or NULL. */
static char *with_format_names(const char *text)
{
	char *result = NULL;
	size_t size;
	FILE *out = open_memstream(&result, &size);

	if (!out)
		return NULL;
	fputs(text, out);
	for (unsigned int i = 0; bw_formats[i]; i++)
		fprintf(out, "%s%s", !i ? " " : bw_formats[i + 1] ? ", " : " or ", bw_formats[i]->name);
	fclose(out);
	return result;
}

static int unknown_format(const char *name)
{
	char *advice = with_format_names("use");

	bw_error("unknown format \"%s\"; %s", name, advice ?: "see --help");
	free(advice);
	return -1;
}

static int add_condition(struct bw_read_options *options, const char *text)
{
	if (!strchr(text, '=') || *text == '=')
		return bw_error("--where takes KEY=VALUE[,VALUE...], such as country=DE,FR");
	if (options->nr_where == BW_WHERE_MAX)
		return bw_error("--where may be given %d times at most; join the values of one key with commas",
				BW_WHERE_MAX);
	options->where[options->nr_where++] = text;
	return 0;
}

static int set(struct bw_read_options *options, int key, const char *value)
{
	bool yes;

	switch (key) {
	case FORMAT:
		options->format = value && strcmp(value, "auto") ? value : NULL;
		if (options->format && !bw_format_find(value))
			return unknown_format(value);
		return 0;
	case COLUMN:
		options->column = value;
		if (!value || !value[strspn(value, "0")])
			return bw_error("--column takes a column's name, or its number from 1");
		return 0;
	case WHERE:
		return add_condition(options, value ?: "");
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

static char *filter_help(int key, const char *text, void *input)
{
	(void)input;
	return (key == FORMAT ? with_format_names(text) : NULL) ?: (char *)text;
}

const struct argp bw_read_argp = { .options = flags, .parser = parse, .help_filter = filter_help };
