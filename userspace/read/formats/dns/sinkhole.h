/* SPDX-License-Identifier: GPL-2.0-only */
/* Blocking a name by mapping it to an address that leads nowhere, as hosts files do. */
#ifndef BLOOMWALL_READ_FORMATS_DNS_SINKHOLE_H
#define BLOOMWALL_READ_FORMATS_DNS_SINKHOLE_H

#include "read/parser/reader.h"

bool bw_is_sink(struct bw_span address);

/* Whether it is usual to map this name to a sink without meaning to block it. */
bool bw_is_local_name(struct bw_key key);

/* Emits the exact name, unless it is local. */
enum bw_parse_error bw_emit_sunk_name(struct bw_reader *reader, struct bw_span name);

/* For a name with a real address, which is a hole in any block around it. */
enum bw_parse_error bw_emit_mapped_name(struct bw_reader *reader, struct bw_span name);

#endif
