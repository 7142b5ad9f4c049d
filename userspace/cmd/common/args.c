// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/args.h"

int bw_parse_args(const struct argp *argp, int argc, char **argv, void *input)
{
	int first, error;

	argp_err_exit_status = BW_EXIT_ERROR;
	error = argp_parse(argp, argc, argv, 0, &first, input);
	if (error) {
		if (!*bw_last_error())
			bw_error("cannot read the arguments: %s", strerror(error));
		exit(BW_EXIT_ERROR);
	}
	return first;
}

int bw_usage_error(char **argv, const char *what)
{
	bw_error("%s; \"%s --help\" shows examples", what, argv[0]);
	return BW_EXIT_ERROR;
}

u64 bw_positive_option(struct argp_state *state, const char *flag, const char *text)
{
	u64 count = 0;

	if (!bw_parse_count(text, &count) || !count || count > INT64_MAX)
		argp_error(state, "%s takes a whole number of 1 or more", flag);
	return count;
}
