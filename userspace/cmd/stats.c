// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "report/status.h"
#include "util/json.h"

static const struct argp argp = {
	.args_doc = "[LIST]",
	.doc = "Show the number of entries, memory use, matches, age and settings of each list. IPv4 entries are counted as addresses, and IPv6 entries as prefixes.\vExamples:\n"
	       "  bloomwall stats\n"
	       "  bloomwall stats ads --json | jq .lists[0].packets",
	.children = (const struct argp_child[]){ { .argp = &bw_json_argp }, {} },
};

int bw_cmd_stats(int argc, char **argv)
{
	bool json = false;
	int first = bw_parse_args(&argp, argc, argv, &json);

	if (argc - first > 1)
		return bw_usage_error(argv, "name one list, or none for all");
	return bw_status_show(argv[first], json ? bw_status_print_json : bw_status_print_table);
}
