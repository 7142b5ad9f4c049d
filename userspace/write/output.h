/* SPDX-License-Identifier: GPL-2.0-only */
/* Entries on standard output: canonical text, or one JSON object, written as they come. */
#ifndef BLOOMWALL_WRITE_OUTPUT_H
#define BLOOMWALL_WRITE_OUTPUT_H

#include "set/set.h"

struct bw_output {
	bool json;
	u64 printed;
};

/* One prefix or key, with its count unless that is 0. A write error is reported. */
int bw_output_entry(struct bw_output *output, const struct bw_entry *entry, u64 count);
int bw_output_end(struct bw_output *output);

int bw_output_set(struct bw_set *set, bool json);

/* Fails if standard output is a file on a tmpfs, and len more bytes would not fit in memory. */
int bw_output_claim(size_t len);

#endif
