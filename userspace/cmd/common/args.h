/* SPDX-License-Identifier: GPL-2.0-only */
/* Parsing a command's arguments, and the groups of flags that several commands share. */
#ifndef BLOOMWALL_CMD_COMMON_ARGS_H
#define BLOOMWALL_CMD_COMMON_ARGS_H

#include <argp.h>

#include "util/util.h"

int bw_parse_args(const struct argp *argp, int argc, char **argv, void *input);
int bw_usage_error(char **argv, const char *what);
u64 bw_positive_option(struct argp_state *state, const char *flag, const char *text);

/* Each of these is a child of a command's parser. Its comment names the type of its input. */
extern const struct argp bw_json_argp;		/* bool, which --json sets */
extern const struct argp bw_ssh_force_argp;	/* bool, which --force sets */
extern const struct argp bw_memory_argp;	/* none; --memory sets the bound of util/memory.h */
extern const struct argp bw_read_argp;		/* struct bw_read_options */
extern const struct argp bw_source_argp;	/* struct bw_source; includes bw_read_argp */
extern const struct argp bw_settings_argp;	/* struct bw_list_settings */
extern const struct argp bw_load_argp;		/* struct bw_load; every flag of "load" */
extern const struct argp bw_lookup_argp;	/* struct bw_lookup_options; includes bw_read_argp */

/* The heading for bw_settings_argp in a command's help. */
#define BW_SETTINGS_HELP \
	"Settings, which are stored with the list. Repeat a flag to give several interfaces, ports or clients. The value \"any\" resets a setting to its default:"

#endif
