/* SPDX-License-Identifier: GPL-2.0-only */
/* A declaration and a number for each row of format_table.h. */
#ifndef BLOOMWALL_READ_FORMATS_H
#define BLOOMWALL_READ_FORMATS_H

#define BW_FORMAT(name) bw_##name##_format
extern const struct bw_format
#include "read/format_table.h"
;
#undef BW_FORMAT

#define BW_FORMAT(name) BW_FORMAT_##name
enum {
#include "read/format_table.h"
	, BW_NR_FORMATS
};

#undef BW_FORMAT

/* The table as an array, which ends with NULL. */
extern const struct bw_format *const bw_formats[BW_NR_FORMATS + 1];

#endif
