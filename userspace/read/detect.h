/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of formats, and detecting a text's format. */
#ifndef BLOOMWALL_READ_DETECT_H
#define BLOOMWALL_READ_DETECT_H

#include "read/parser/reader.h"

/* The rows of format_table.h. The array ends with NULL. */
extern const struct bw_format *const bw_formats[BW_NR_FORMATS + 1];

/* Finds a format by its name or an alias. Returns NULL if there is none. */
const struct bw_format *bw_format_find(const char *name);

/* Sets reader->member->format. Returns 0, or -1 after reporting that the text is not a list. */
int bw_detect(struct bw_reader *reader);

#endif
