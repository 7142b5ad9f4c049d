/* SPDX-License-Identifier: GPL-2.0-only */
/* DNS records as zone files have them. */
#ifndef BLOOMWALL_READ_FORMATS_DNS_RECORD_H
#define BLOOMWALL_READ_FORMATS_DNS_RECORD_H

#include "entry/span.h"

/* From what follows a record's owner, takes off any time to live and class, and then the type. */
static inline struct bw_span bw_take_record_type(struct bw_span *rest)
{
	struct bw_span word;

	do {
		word = bw_span_word(rest);
	} while (bw_span_is(word, "in") || (word.len && bw_is_digit(*word.text)));
	return word;
}

#endif
