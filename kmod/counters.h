/* SPDX-License-Identifier: GPL-2.0-only */
/* Why traffic passed without being inspected. */
#ifndef BLOOMWALL_COUNTERS_H
#define BLOOMWALL_COUNTERS_H

#include <linux/types.h>

struct bw_inspector;

enum bw_cause {
	BW_MALFORMED_PACKET,
	BW_MALFORMED_DNS,
	BW_MALFORMED_HTTP,
	BW_MALFORMED_TLS,
	BW_MALFORMED_QUIC,
	BW_FRAGMENT,
	BW_TOO_LONG,
	BW_OUT_OF_WINDOW,
	BW_WORK_LIMIT,
	BW_QUIC_VERSION,
	BW_QUIC_RATE,
	BW_FLOW_EVICTED,
	BW_NO_MEMORY,
	BW_CAUSES
};

extern const char *const bw_cause_names[BW_CAUSES];

u64 bw_inspector_count(const struct bw_inspector *inspector, enum bw_cause cause);

#endif
