/* SPDX-License-Identifier: GPL-2.0-only */
/* A list's settings as people write and read them. */
#ifndef BLOOMWALL_LISTS_SETTINGS_H
#define BLOOMWALL_LISTS_SETTINGS_H

#include "netlink/lists.h"
#include "util/util.h"

/* --action, --match, --invert and the rest. Its input is a zeroed struct bw_list_settings. */
extern const struct argp bw_settings_argp;

/*
 * Takes one setting by the name of its long flag; "invert" takes yes or no. Returns 1, 0 without
 * a message if key names no setting, or -1.
 */
int bw_settings_set(struct bw_list_settings *settings, const char *key, const char *value);

/* Names every flag's setting that is not named yet, with the value that a new list has. */
void bw_settings_default_the_rest(struct bw_list_settings *settings);

/* Adds a range of addresses as its fewest prefixes. */
int bw_prefixes_add(struct bw_prefixes *prefixes, const struct bw_entry *range);

/* Calls back with each setting that differs from a new list's, as bw_settings_set() takes it. */
typedef void bw_setting_fn(void *context, const char *key, const char *value);
void bw_settings_each(const struct bw_list_settings *settings, bw_setting_fn *each, void *context);

struct bw_short_text bw_action_text(const struct bw_list_settings *settings);	/* mark=0x7 */
const char *bw_action_name(enum bloomwall_action action);	/* block */
const char *bw_side_name(enum bloomwall_side side);		/* inbound */

/* The heading for them in a command's help. */
#define BW_SETTINGS_HELP \
	"Settings, which stay with the list. All but --action, --match and --invert may repeat, and \"any\" clears one:"

#endif
