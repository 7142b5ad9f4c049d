/* SPDX-License-Identifier: GPL-2.0-only */
/* Why traffic passed without being inspected. */
#ifndef BLOOMWALL_PACKET_COUNTERS_H
#define BLOOMWALL_PACKET_COUNTERS_H

#include "core/proto/parser.h"

struct bw_inspector;

extern const char *const bw_cause_names[BW_CAUSES];

u64 bw_inspector_count(const struct bw_inspector *inspector, enum bw_cause cause);

#endif
