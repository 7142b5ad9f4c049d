/* SPDX-License-Identifier: GPL-2.0-only */
/* The tracepoint bloomwall:bloomwall_match, which fires for each list that counts a packet. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM bloomwall

#if !defined(BLOOMWALL_PACKET_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define BLOOMWALL_PACKET_TRACE_H

#include <linux/tracepoint.h>

#include "lists/match.h"

TRACE_DEFINE_ENUM(BLOOMWALL_ALLOW);
TRACE_DEFINE_ENUM(BLOOMWALL_DROP);
TRACE_DEFINE_ENUM(BLOOMWALL_BLOCK);
TRACE_DEFINE_ENUM(BLOOMWALL_MARK);
TRACE_DEFINE_ENUM(BLOOMWALL_LOG);

/* As in the tracepoints of TCP, an IPv4 address is mapped into IPv6. */
TRACE_EVENT(bloomwall_match,
	TP_PROTO(const struct bw_list *list, const struct bw_endpoints *ends, const char *host),
	TP_ARGS(list, ends, host),
	TP_STRUCT__entry(__array(char, list, BLOOMWALL_MAX_LIST_NAME + 1)
			 __array(u8, saddr, 16)
			 __array(u8, daddr, 16)
			 __field(u16, sport)
			 __field(u16, dport)
			 __field(u8, protocol)
			 __field(u8, action)
			 __dynamic_array(char, host, strlen(host) + 1)),
	TP_fast_assign(memcpy(__entry->list, list->name, sizeof(__entry->list));
		       bw_address_to_ipv6(&ends->source, __entry->saddr);
		       bw_address_to_ipv6(&ends->destination, __entry->daddr);
		       __entry->sport = ends->sport;
		       __entry->dport = ends->dport;
		       __entry->protocol = ends->protocol;
		       __entry->action = list->settings->action;
		       memcpy(__get_str(host), host, __get_dynamic_array_len(host))),
	TP_printk("list=%s action=%s protocol=%u saddr=%pI6c sport=%u daddr=%pI6c dport=%u host=%s",
		  __entry->list,
		  __print_symbolic(__entry->action, { BLOOMWALL_ALLOW, "allow" },
				   { BLOOMWALL_DROP, "drop" }, { BLOOMWALL_BLOCK, "block" },
				   { BLOOMWALL_MARK, "mark" }, { BLOOMWALL_LOG, "log" }),
		  __entry->protocol, __entry->saddr, __entry->sport, __entry->daddr, __entry->dport,
		  __get_str(host))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH packet
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
