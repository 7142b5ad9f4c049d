/* SPDX-License-Identifier: GPL-2.0-only */
/* Headings in a plain list, which say whether the entries after them are blocked or allowed. */
#ifndef BLOOMWALL_READ_SECTION_H
#define BLOOMWALL_READ_SECTION_H

#include "text/span.h"

/* All zeros is the start of a text, where entries are blocked. */
struct bw_section {
	u64 heading;		/* its line number, unless entries are blocked here */
};

#endif
