/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lookups in a compiled file where it lies, however large. Each block is verified when it is first
 * touched. Any number of threads may look up at once.
 */
#ifndef BLOOMWALL_FILEFORMAT_MAPPED_H
#define BLOOMWALL_FILEFORMAT_MAPPED_H

#include "core/set/content.h"

struct bw_mapped;

/**
 * bw_mapped_open() - map a compiled list into memory
 * @path: its path, which must outlive the result
 *
 * Return: the mapped file, or NULL after reporting.
 */
struct bw_mapped *bw_mapped_open(const char *path);

/**
 * bw_mapped_close() - unmap a compiled list
 * @file: the mapped file, or NULL
 */
void bw_mapped_close(struct bw_mapped *file);

/**
 * bw_mapped_lookup() - look up an address, name or URL
 * @file: the mapped file
 * @item: what to look up
 * @found: receives the entry that matches
 *
 * Return: the same enum bw_cover as bw_content_lookup(), or -1 if the file is damaged.
 */
int bw_mapped_lookup(const struct bw_mapped *file, const struct bw_item *item,
		     union bw_found *found);

#endif
