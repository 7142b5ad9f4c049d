// SPDX-License-Identifier: GPL-2.0-only
/* The flags of a list's settings, which come from settings_table.h. */
#include "cmd/common/args.h"
#include "lists/settings.h"

/* An option's key is its enum bw_setting_id plus this, so that it is not a character. */
#define FIRST_KEY 256

static const struct argp_option options[] = {
#define BW_SETTING_FLAG(name, syntax, flag, argument, flags, help) \
	{ flag, FIRST_KEY + BW_SETTING_##name, argument, flags, help, 0 },
#include "netlink/settings_table.h"
	{}
};

/* argp takes an optional value only after "=", but "any" must reset a boolean like any setting. */
static const char *boolean_value(struct argp_state *state)
{
	const char *next = state->next < state->argc ? state->argv[state->next] : "";

	if (strcmp(next, "any") && strcmp(next, "no") && strcmp(next, "yes"))
		return "yes";
	state->next++;
	return next;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	if (key < FIRST_KEY || key >= FIRST_KEY + BW_SETTING_COUNT)
		return ARGP_ERR_UNKNOWN;
	arg = arg ?: (char *)boolean_value(state);
	return bw_settings_set(state->input, bw_setting_keys[key - FIRST_KEY], arg) < 0 ? EINVAL : 0;
}

const struct argp bw_settings_argp = { .options = options, .parser = parse_option };
