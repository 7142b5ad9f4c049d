// SPDX-License-Identifier: GPL-2.0-only
#include "input/source.h"
#include "util/util.h"

static int set_rate(struct bw_source *source, const char *value)
{
	if (bw_parse_rate(value, &source->rate))
		return 1;
	return bw_error("--approximate takes a false positive rate between 0 and 1, such as 1e-4, not \"%s\"",
			value);
}

static int set_capacity(struct bw_source *source, const char *value)
{
	if (bw_parse_count(value, &source->capacity) && source->capacity)
		return 1;
	return bw_error("-n (--capacity) takes a number of entries, such as 1e9 or 10G, not \"%s\"",
			value);
}

int bw_source_set(struct bw_source *source, const char *key, const char *value)
{
	if (!strcmp(key, "approximate"))
		return set_rate(source, value);
	if (!strcmp(key, "capacity"))
		return set_capacity(source, value);
	return bw_read_option(&source->read, key, value);
}
