/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a compiled list as entries, like a list in any other format. */
#ifndef BLOOMWALL_READ_COMPILED_H
#define BLOOMWALL_READ_COMPILED_H

#include "read/parser/result.h"

/* As entries, which are added to the summary. An approximate file is refused. */
int bw_compiled_entries(struct bw_infile *stream, const struct bw_sink *sink,
			struct bw_summary *summary);

/* The same for one run of the records that bw_compiled_read() gives. */
int bw_compiled_take(const char *name, unsigned int section, const u8 *records, size_t len,
		     const struct bw_sink *sink, struct bw_summary *summary);

#endif
