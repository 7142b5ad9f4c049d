// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/common/args.h"

/**
 * bw_parse_args() - parse a command's arguments, or exit with %BW_EXIT_ERROR if one is wrong
 * @argp: the command's parser
 * @argc: the number of arguments
 * @argv: the arguments
 * @input: for the parser
 *
 * If the parser leaves the operands to the caller, argp sends no ARGP_KEY_END. So check options
 * against each other at ARGP_KEY_SUCCESS.
 *
 * Return: the index in @argv of the first operand that the parser did not take.
 */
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

/**
 * bw_usage_error() - report a mistake in the operands, and say where to find help
 * @argv: the command's arguments
 * @what: the mistake
 *
 * Return: %BW_EXIT_ERROR.
 */
int bw_usage_error(char **argv, const char *what)
{
	bw_error("%s; run \"%s --help\" for examples", what, argv[0]);
	return BW_EXIT_ERROR;
}

/**
 * bw_positive_option() - parse the value of a flag that takes a count of 1 or more
 * @state: from argp
 * @flag: the name of the flag, for the message
 * @text: the value; if it is not valid, the program exits
 *
 * Return: the count.
 */
u64 bw_positive_option(struct argp_state *state, const char *flag, const char *text)
{
	u64 count = 0;

	if (!bw_parse_count(text, &count) || !count || count > INT64_MAX)
		argp_error(state, "%s takes a whole number of 1 or more", flag);
	return count;
}
