// SPDX-License-Identifier: GPL-2.0-only
#include "input/source.h"
#include "util/util.h"

#define OPTION_APPROXIMATE 0x4150

static int set_rate(struct bw_source *source, const char *value)
{
	if (bw_parse_rate(value, &source->rate))
		return 1;
	return bw_error("--approximate takes a chance between 0 and 1, such as 1e-4, not \"%s\"",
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

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct bw_source *source = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &source->read;
		return 0;
	case OPTION_APPROXIMATE:
		return set_rate(source, arg) < 0 ? EINVAL : 0;
	case 'n':
		return set_capacity(source, arg) < 0 ? EINVAL : 0;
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
	.parser = parse_option,
	.children = (const struct argp_child[]){ { .argp = &bw_read_argp }, {} },
};
