// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/commands.h"
#include "extras/server/squid.h"
#include "util/util.h"

enum { OPTION_WITH_CLIENT = 256, OPTION_EXPLAIN, OPTION_FAIL_OPEN };

struct helper {
	struct bw_lookup_options lookup;
	struct bw_squid squid;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct helper *helper = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &helper->lookup;
		return 0;
	case OPTION_WITH_CLIENT:
		helper->squid.with_client = true;
		return 0;
	case OPTION_EXPLAIN:
		helper->squid.explain = true;
		return 0;
	case OPTION_FAIL_OPEN:
		helper->squid.fail_open = true;
		return 0;
	case ARGP_KEY_ARG:
		argp_error(state, "\"%s\" is not an option; a list is named with --file", argument);
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]) {
		{ .name = "with-client", .key = OPTION_WITH_CLIENT,
		  .doc = "The field after the URL is the client's address (%SRC)" },
		{ .name = "explain", .key = OPTION_EXPLAIN,
		  .doc = "Name the list that blocks, for error pages (%o) and logs (%ea)" },
		{ .name = "fail-open", .key = OPTION_FAIL_OPEN,
		  .doc = "Answer ERR in place of BH, on which Squid refuses every request" },
		{}
	},
	.parser = parse_option,
	.doc = "Answer Squid's external ACL requests: OK if the URL is blocked, ERR if it is not, and BH if the lists cannot be asked.\vA URL is a destination with a port, so a list whose --port or --match is for other traffic is not asked. Squid's group must be the module's check_gid, unless --file is used.\n\n"
	       "Example, in squid.conf:\n"
	       "  external_acl_type bloomwall ttl=0 negative_ttl=0 concurrency=100 \\\n"
	       "      queue-size=1000000 %URI /usr/sbin/bloomwall squid-helper\n"
	       "  acl bloomwall_blocks external bloomwall\n"
	       "  http_access deny bloomwall_blocks",
	.children = (const struct argp_child[]) { { .argp = &bw_lookup_argp }, {} },
};

int bw_cmd_squid_helper(int argc, char **argv)
{
	struct helper helper = {};
	struct bw_lookup *files;
	int result = 0;

	bw_parse_args(&argp, argc, argv, &helper);
	if (bw_answer_open_files(&helper.lookup, &files))
		return BW_EXIT_ERROR;
	helper.squid.answerer.files = files;
	helper.squid.answerer.options = &helper.lookup;
	/* A misspelt list is logged now, and not only at the first request. */
	if (helper.lookup.list_count)
		bw_answer_ready(&helper.squid.answerer);
	bw_squid_answer(&helper.squid, stdin, stdout);
	if (ferror(stdin))
		result = bw_error("cannot read standard input: %m");
	bw_lookup_close(helper.squid.answerer.lookup);
	bw_lookup_close(files);
	return result ? BW_EXIT_ERROR : 0;
}
