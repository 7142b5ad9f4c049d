// SPDX-License-Identifier: GPL-2.0-only
#include "read/detect.h"
#include "read/read.h"
#include "util/util.h"

char *bw_with_format_names(const char *text)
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
	char *advice = bw_with_format_names("use");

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

int bw_read_option(struct bw_read_options *options, const char *name, const char *value)
{
	bool yes;

	if (!strcmp(name, "format")) {
		options->format = value && strcmp(value, "auto") ? value : NULL;
		if (options->format && !bw_format_find(value))
			return unknown_format(value);
		return 1;
	}
	if (!strcmp(name, "column")) {
		options->column = value;
		if (!value || !value[strspn(value, "0")])
			return bw_error("--column takes a column's name, or its number from 1");
		return 1;
	}
	if (!strcmp(name, "subdomains")) {
		if (bw_parse_switch("--subdomains", value ?: "", &yes))
			return -1;
		options->subdomains = yes ? BW_SUBDOMAINS_YES : BW_SUBDOMAINS_NO;
		return 1;
	}
	if (!strcmp(name, "where"))
		return add_condition(options, value ?: "") ?: 1;
	if (!strcmp(name, "strict"))
		return bw_parse_switch("--strict", value ?: "yes", &options->strict) ?: 1;
	return 0;
}
