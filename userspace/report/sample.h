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

/*
 * Considers the next line before anyone has to write it. Returns 0 or -1; if the line is picked,
 * *place is then where it goes, from malloc(), and otherwise NULL.
 */
int bw_sample_draw(struct bw_sample *sample, char ***place);

/* Puts the picks in the order of the stream. */
void bw_sample_sort(struct bw_sample *sample);

#endif
