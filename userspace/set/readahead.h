/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a merger in a separate thread, ahead of the code that uses its output. */
#ifndef BLOOMWALL_SET_READAHEAD_H
#define BLOOMWALL_SET_READAHEAD_H

#include "set/runs.h"

struct bw_readahead;

/* Returns the memory that one of these needs. */
size_t bw_readahead_bytes(void);

/* Nothing else may use the merger until this is freed. Returns NULL if no thread can start. */
struct bw_readahead *bw_readahead_new(struct bw_merger *merger);
void bw_readahead_free(struct bw_readahead *ahead);

/* As bw_merger_next(). */
int bw_readahead_next(struct bw_readahead *ahead, struct bw_key *code, u64 *count);

#endif
