/* SPDX-License-Identifier: GPL-2.0-only */
/* Entries on standard output: canonical text, or one JSON object, written as they come. */
#ifndef BLOOMWALL_WRITE_OUTPUT_H
#define BLOOMWALL_WRITE_OUTPUT_H

#include "set/set.h"

struct bw_output {
	bool json;
	u64 printed;
};

int bw_output_entry(struct bw_output *output, const struct bw_entry *entry, u64 count);
int bw_output_end(struct bw_output *output);

int bw_output_set(struct bw_set *set, bool json);
int bw_output_claim(size_t len);

#endif
