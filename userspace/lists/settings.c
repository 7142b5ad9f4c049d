// SPDX-License-Identifier: GPL-2.0-only
/* The flags and configuration keys of the settings. */
#include "lists/settings.h"

/* An option's key is its enum bw_setting_id plus this, so that it is not a character. */
#define FIRST_KEY 256

static const struct argp_option options[] = {
#define BW_SETTING_FLAG(name, syntax, flag, argument, flags, help) \
	{ flag, FIRST_KEY + BW_SETTING_##name, argument, flags, help, 0 },
#include "netlink/settings_table.h"
	{}
};

/* The mark and its mask are part of the action. */
static void reset(struct bw_list_settings *settings, enum bw_setting_id id)
{
	bw_settings_reset(settings, BIT_ULL(id) |
			  (id == BW_SETTING_ACTION ? BW_SET_MARK | BW_SET_MARK_MASK : 0));
}

static int set_words(struct bw_list_settings *settings, enum bw_setting_id id, const char *value)
{
	const char *separators = bw_setting_fields[id].is_array ? ", \t" : "";
	char *words = strdup(value), *rest = words, *word;
	bool empty = true;
	int result = 0;

	if (!words)
		return bw_error("out of memory");
	while (!result && (word = strtok_r(rest, separators, &rest))) {
		empty = false;
		if (!strcmp(word, "any"))
			reset(settings, id);
		else
			result = bw_setting_parse(settings, id, word);
	}
	free(words);
	if (empty)
		return bw_error("%s needs a value; use \"any\" to reset it to its default",
				bw_setting_keys[id]);
	return result;
}

int bw_settings_set(struct bw_list_settings *settings, const char *key, const char *value)
{
	for (int id = 0; id < BW_SETTING_COUNT; id++) {
		if (bw_setting_keys[id] && !strcmp(bw_setting_keys[id], key))
			return set_words(settings, id, value) ?: 1;
	}
	return 0;
}

void bw_settings_default_the_rest(struct bw_list_settings *settings)
{
	for (int id = 0; id < BW_SETTING_COUNT; id++) {
		if (bw_setting_keys[id] && !(settings->named & BIT_ULL(id)))
			reset(settings, id);
	}
}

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
	return set_words(state->input, key - FIRST_KEY, arg ?: boolean_value(state)) ? EINVAL : 0;
}

const struct argp bw_settings_argp = { .options = options, .parser = parse_option };
