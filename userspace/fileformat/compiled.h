/* SPDX-License-Identifier: GPL-2.0-only */
/* A compiled file, read from start to end with every block verified. */
#ifndef BLOOMWALL_FILEFORMAT_COMPILED_H
#define BLOOMWALL_FILEFORMAT_COMPILED_H

#include "fileformat/sections.h"

/* Damage may be found after some calls of each(), which may be NULL. */
int bw_compiled_read(struct bw_infile *stream, bw_records_fn each, void *context);
int bw_compiled_read_file(const char *path, bw_records_fn each, void *context);

#endif
