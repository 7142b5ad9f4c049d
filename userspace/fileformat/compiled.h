/* SPDX-License-Identifier: GPL-2.0-only */
/* A compiled file, read from start to end with every block verified. */
#ifndef BLOOMWALL_FILEFORMAT_COMPILED_H
#define BLOOMWALL_FILEFORMAT_COMPILED_H

#include "fileformat/sections.h"
#include "read/read.h"

/* Damage may be found after some calls of each(), which may be NULL. */
int bw_compiled_read(struct bw_infile *stream, bw_records_fn each, void *context);
int bw_compiled_read_file(const char *path, bw_records_fn each, void *context);

/* As entries, which are added to the summary. An approximate file is refused. */
int bw_compiled_entries(struct bw_infile *stream, const struct bw_sink *sink,
			struct bw_summary *summary);

/* The same for one run of the records that bw_compiled_read() gives. */
int bw_compiled_take(const char *name, unsigned int section, const u8 *records, size_t len,
		     const struct bw_sink *sink, struct bw_summary *summary);

#endif
