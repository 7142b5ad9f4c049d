// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "cmd/common/two_lists.h"
#include "extras/algebra/algebra.h"
#include "util/util.h"

static const struct argp argp = {
	.doc = "Print what A covers and B does not cover. If B covers only a part of a name or URL, such as one subdomain, that part is printed as an exception.\vExamples:\n"
	       "  bloomwall subtract feed.txt customers.txt | sudo bloomwall load abuse -\n"
	       "  bloomwall subtract today.txt yesterday.txt",
	.children = (const struct argp_child[]){ { .argp = &bw_binary_argp }, {} },
};

static int subtract(struct bw_binary *binary)
{
	return bw_binary_read(binary) ?: bw_set_subtract(binary->a, binary->b, binary->result);
}

int bw_cmd_subtract(int argc, char **argv)
{
	struct bw_binary binary = {};

	bw_parse_args(&argp, argc, argv, &binary);
	return bw_binary_run(&binary, subtract);
}
