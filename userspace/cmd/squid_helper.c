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
		argp_error(state, "\"%s\" is not an option; to use a list file, put --file before it",
			   argument);
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]) {
		{ .name = "with-client", .key = OPTION_WITH_CLIENT,
		  .doc = "Read the client's address (%SRC) from the field after the URL" },
		{ .name = "explain", .key = OPTION_EXPLAIN,
		  .doc = "Add the name of the blocking list to the answer, for error pages (%o) and logs (%ea)" },
		{ .name = "fail-open", .key = OPTION_FAIL_OPEN,
		  .doc = "If the lookup fails, answer ERR instead of BH, so that Squid does not refuse the request" },
		{}
	},
	.parser = parse_option,
	.doc = "Run as an external ACL helper for Squid. The answer is OK if the URL is blocked, ERR if it is not, and BH if the lookup fails.\vThe URL is treated as a destination with a TCP port, and lists whose --port or --match selects other traffic are ignored. Unless you use --file, set the module parameter check_gid to Squid's group.\n\n"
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
