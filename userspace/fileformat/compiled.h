/* SPDX-License-Identifier: GPL-2.0-only */
/* A compiled file, read from start to end with every block verified. */
#ifndef BLOOMWALL_FILEFORMAT_COMPILED_H
#define BLOOMWALL_FILEFORMAT_COMPILED_H

#include "fileformat/sections.h"

/**
 * bw_compiled_read() - read a compiled list from a stream
 * @stream: a stream at the start of a member
 * @each: gets the records, or is NULL
 * @context: its first argument
 *
 * Damage may be found only after some calls of @each.
 *
 * Return: 0, or -1 after an error or if @each does not return 0.
 */
int bw_compiled_read(struct bw_infile *stream, bw_records_fn each, void *context);

/**
 * bw_compiled_read_file() - open a FILE, and read it with bw_compiled_read()
 * @path: the FILE
 * @each: gets the records, or is NULL
 * @context: its first argument
 *
 * Return: the same as bw_compiled_read().
 */
int bw_compiled_read_file(const char *path, bw_records_fn each, void *context);

#endif
