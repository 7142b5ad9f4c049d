/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a merger in a thread of its own, ahead of whoever uses its codes. */
#ifndef BLOOMWALL_SET_READAHEAD_H
#define BLOOMWALL_SET_READAHEAD_H

#include "set/runs.h"

struct bw_readahead;

/* The memory that one takes. */
size_t bw_readahead_bytes(void);

/* Nothing else may use the merger until this is freed. NULL if there is no thread to be had. */
struct bw_readahead *bw_readahead_new(struct bw_merger *merger);
void bw_readahead_free(struct bw_readahead *ahead);

/* As bw_merger_next(). */
int bw_readahead_next(struct bw_readahead *ahead, struct bw_key *code, u64 *count);

#endif
