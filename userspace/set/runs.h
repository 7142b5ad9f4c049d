/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorted runs of codes, in memory or in a spool, and merging them into one. */
#ifndef BLOOMWALL_SET_RUNS_H
#define BLOOMWALL_SET_RUNS_H

#include "set/code.h"
#include "set/radix.h"
#include "util/spool.h"

/* The memory that reading one run of a spool takes. */
#define BW_RUN_BUFFER (16 << 10)

struct bw_merger;

/* Creates a merger for at most that many runs. */
struct bw_merger *bw_merger_new(size_t runs);
void bw_merger_free(struct bw_merger *merger);

/* The arrays are not copied. A number represents the code of that IPv4 address. */
void bw_merger_add_numbers(struct bw_merger *merger, const u32 *numbers, size_t count);
void bw_merger_add_strings(struct bw_merger *merger, const struct bw_string *strings, size_t count);

/* Adds the run that ends at *end, and moves that back to the end of the run before. */
int bw_merger_add_spooled(struct bw_merger *merger, const struct bw_spool *spool, u64 *end);

/*
 * Gets the next distinct code, which is valid until the next call, and how often it occurs. Returns
 * 1, 0 at the end, or -1.
 */
int bw_merger_next(struct bw_merger *merger, struct bw_key *code, u64 *count);

/* Appends the remaining codes as one run, and frees the merger. A NULL merger gives -1. */
int bw_merger_write(struct bw_merger *merger, struct bw_spool *spool);

#endif
