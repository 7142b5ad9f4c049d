/* SPDX-License-Identifier: GPL-2.0-only */
/* A list's settings as people write and read them. */
#ifndef BLOOMWALL_LOAD_SETTINGS_H
#define BLOOMWALL_LOAD_SETTINGS_H

#include <argp.h>

#include "kernel/lists.h"

/* --action, --match, --invert and the rest. Its input is a zeroed struct bw_settings. */
extern const struct argp bw_settings_argp;

/*
 * Takes one setting by the name of its long flag; "invert" takes yes or no. Returns 1, 0 without
 * a message if key names no setting, or -1.
 */
int bw_settings_set(struct bw_settings *settings, const char *key, const char *value);

/* Names every flag's setting that is not named yet, with the value that a new list has. */
void bw_settings_default_the_rest(struct bw_settings *settings);

/* Calls back with each setting that differs from a new list's, as bw_settings_set() takes it. */
void bw_settings_each(const struct bw_settings *settings,
		      void (*each)(void *context, const char *key, const char *value),
		      void *context);

const char *bw_action_name(enum bloomwall_action action);	/* block */
const char *bw_side_name(enum bloomwall_side side);		/* inbound */

#endif
