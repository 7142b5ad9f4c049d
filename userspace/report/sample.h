/* SPDX-License-Identifier: GPL-2.0-only */
/* A uniform sample of a stream of lines whose length is not known beforehand. */
#ifndef BLOOMWALL_REPORT_SAMPLE_H
#define BLOOMWALL_REPORT_SAMPLE_H

#include "core/util/shim.h"

struct bw_sample {
	u64 size, seen;
	unsigned short random[3];
	struct bw_pick {
		u64 position;
		char *line;
	} *picks;
	size_t count, room;
};

void bw_sample_init(struct bw_sample *sample, u64 size);
void bw_sample_free(struct bw_sample *sample);
int bw_sample_draw(struct bw_sample *sample, char ***line);
void bw_sample_sort(struct bw_sample *sample);

#endif
