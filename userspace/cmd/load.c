// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "lists/access.h"
#include "lists/load.h"

static const struct argp argp = {
	.args_doc = "LIST FILE...",
	.doc = "Create a list, or atomically replace the entries that were loaded into it before. Added entries and counters are kept. If the command fails, the old entries remain. FILE is a path, an http(s) URL, or - for standard input. Its format is detected automatically.\vExamples:\n"
	       "  bloomwall load abuse firehol_level1.netset --match inbound\n"
	       "  bloomwall load ads hosts.txt --except-client 192.168.1.50\n"
	       "  bloomwall load ssh my-country.zone --invert --port tcp/22 --match inbound\n"
	       "  bloomwall load trial new-feed.txt --action log",
	.children = (const struct argp_child[]){ { .argp = &bw_load_argp }, {} },
};

int bw_cmd_load(int argc, char **argv)
{
	struct bw_load load = {};
	int first = bw_parse_args(&argp, argc, argv, &load);

	if (argc - first < 2)
		return bw_usage_error(argv, "name a list, and then at least one file");
	load.list = argv[first];
	load.files = argv + first + 1;
	load.file_count = argc - first - 1;
	bw_fetch_set_hooks(&bw_access_hooks);
	return bw_load(&load) ? BW_EXIT_ERROR : 0;
}
