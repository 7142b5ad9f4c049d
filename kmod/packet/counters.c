// SPDX-License-Identifier: GPL-2.0-only
#include "packet/counters.h"
#include "packet/inspection.h"

const char *const bw_cause_names[BW_CAUSES] = {
	[BW_MALFORMED_PACKET]	= "malformed_packet",
	[BW_MALFORMED_DNS]	= "malformed_dns",
	[BW_MALFORMED_HTTP]	= "malformed_http",
	[BW_MALFORMED_TLS]	= "malformed_tls",
	[BW_MALFORMED_QUIC]	= "malformed_quic",
	[BW_FRAGMENT]		= "fragment",
	[BW_TOO_LONG]		= "too_long",
	[BW_OUT_OF_WINDOW]	= "out_of_window",
	[BW_WORK_LIMIT]		= "work_limit",
	[BW_QUIC_VERSION]	= "quic_version",
	[BW_QUIC_RATE]		= "quic_rate",
	[BW_FLOW_EVICTED]	= "flow_evicted",
	[BW_NO_MEMORY]		= "no_memory",
	[BW_UNSUPPORTED_PROTOCOL] = "unsupported_protocol",
};

u64 bw_inspector_count(const struct bw_inspector *inspector, enum bw_cause cause)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(inspector->tally, cpu)->causes[cause]);
	return sum;
}
