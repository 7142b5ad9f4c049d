/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts and counts any number of codes within the memory bound: the one mechanism behind every
 * set and count. When memory is full, the largest sorter sorts what it holds and writes it to a
 * temporary file as a part, with each distinct code once. A walk merges the parts; if there are
 * too many to read at once, groups of them are merged first. No part can come out too big,
 * however skewed the input is. Parts are written and merged by threads of the sorter's own.
 *
 * Sorters share the bound, so only one thread at a time may use any of them.
 */
#ifndef BLOOMWALL_SET_SORTER_H
#define BLOOMWALL_SET_SORTER_H

#include "set/code.h"

struct bw_sorter;

struct bw_sorter *bw_sorter_new(void);
void bw_sorter_free(struct bw_sorter *sorter);

/* Only before the first rewind. */
int bw_sorter_add(struct bw_sorter *sorter, struct bw_key code);
int bw_sorter_add_entry(struct bw_sorter *sorter, const struct bw_entry *entry);

int bw_sorter_rewind(struct bw_sorter *sorter);

/* The next distinct code, which lasts until the next call, and how often it came. 1, 0 or -1. */
int bw_sorter_next(struct bw_sorter *sorter, struct bw_key *code, u64 *count);

/* Sends sorters to disk until that much more memory is free. Returns whether it is, or -1. */
int bw_sorters_make_room(u64 bytes);

#endif
