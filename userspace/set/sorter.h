/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An external merge sort, which sorts and counts any number of codes within the memory bound. Every
 * set and count uses it. When memory is full, the largest sorter sorts its codes and writes them to
 * a temporary file as a run, with each distinct code once. A walk merges the runs. If there are too
 * many to read at once, groups of them are merged first. No run can be too large, however skewed
 * the input is. The sorter's own threads write and merge the runs.
 *
 * All sorters share the bound, so only one thread at a time may use any of them.
 */
#ifndef BLOOMWALL_SET_SORTER_H
#define BLOOMWALL_SET_SORTER_H

#include "set/code.h"

struct bw_sorter;

/**
 * bw_sorter_new() - create an empty sorter
 *
 * Return: the sorter, or NULL after reporting an error.
 */
struct bw_sorter *bw_sorter_new(void);

void bw_sorter_free(struct bw_sorter *sorter);

/**
 * bw_sorter_add() - add a code, before the first walk
 * @sorter: the sorter
 * @code: the bytes to sort, which are copied
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_sorter_add(struct bw_sorter *sorter, struct bw_key code);

/* The same for the code of an entry. */
int bw_sorter_add_entry(struct bw_sorter *sorter, const struct bw_entry *entry);

/**
 * bw_sorter_rewind() - start a walk in ascending order
 * @sorter: the sorter
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_sorter_rewind(struct bw_sorter *sorter);

/**
 * bw_sorter_next() - get the next distinct code
 * @sorter: the sorter
 * @code: receives the code, which is valid until the next call
 * @count: receives how often it was added
 *
 * Return: 1, 0 at the end, or -1 after reporting an error.
 */
int bw_sorter_next(struct bw_sorter *sorter, struct bw_key *code, u64 *count);

/**
 * bw_sorters_make_room() - write sorters to disk until more memory is free
 * @bytes: the amount that is needed
 *
 * Return: 1 if that much is free, 0 if not, or -1 after reporting an error.
 */
int bw_sorters_make_room(u64 bytes);

#endif
