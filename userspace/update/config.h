/* SPDX-License-Identifier: GPL-2.0-only */
/* The feeds that bloomwall.conf names. */
#ifndef BLOOMWALL_UPDATE_CONFIG_H
#define BLOOMWALL_UPDATE_CONFIG_H

#include <stdio.h>

#include "lists/load.h"
#include "state/attachments.h"
#include "update/guard.h"

struct bw_feed {
	char name[BLOOMWALL_MAX_LIST_NAME + 1];
	struct bw_load load;		/* without its files */
	struct bw_limits limits;
	json_t *sources;		/* URLs and absolute paths */
	json_t *keys;			/* each key, with the array of its values */
};

struct bw_config {
	char *path;			/* absolute */
	struct bw_feed *feeds;
	size_t count;
	struct bw_attachments attachments;
};

int bw_config_read(struct bw_config *config, const char *path);
int bw_config_parse(struct bw_config *config, const char *path, FILE *file);
void bw_config_free(struct bw_config *config);

const struct bw_feed *bw_config_find(const struct bw_config *config, const char *name);

#endif
