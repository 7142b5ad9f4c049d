/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks a merger in a thread of its own, ahead of whoever uses its codes. */
#ifndef BLOOMWALL_SET_READAHEAD_H
#define BLOOMWALL_SET_READAHEAD_H

#include "set/runs.h"

struct bw_ahead;

/* The memory that one takes. */
size_t bw_ahead_bytes(void);

/* Nothing else may use the merger until this is freed. NULL if there is no thread to be had. */
struct bw_ahead *bw_ahead_new(struct bw_merger *merger);
void bw_ahead_free(struct bw_ahead *ahead);

/* As bw_merger_next(). */
int bw_ahead_next(struct bw_ahead *ahead, struct bw_key *code, u64 *count);

#endif
