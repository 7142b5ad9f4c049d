/* SPDX-License-Identifier: GPL-2.0-only */
/* The questions of DNS queries, and the answer to a blocked one. */
#ifndef BLOOMWALL_CORE_PROTO_DNS_H
#define BLOOMWALL_CORE_PROTO_DNS_H

#include "core/proto/parser.h"

#define BW_DNS_PORT 53
#define BW_DNS_HEADER 12
#define BW_DNS_QUESTION_MAX (255 + 4)
#define BW_DNS_OPT 11
#define BW_DNS_ANSWER_MAX (BW_DNS_HEADER + BW_DNS_QUESTION_MAX + BW_DNS_OPT)

/* The parser's state in a TCP stream of DNS messages. It starts zeroed. */
struct bw_dns {
	u16 left;	/* unread bytes of this message */
	u16 questions;	/* unread questions of this message */
};

/**
 * bw_dns_is_zone_type() - test for a query type that is used to reach the names below a name
 * @type: the type of a question
 *
 * Return: true for NS, SOA, DS and DNSKEY, which a resolver needs to find or validate those names.
 */
static inline bool bw_dns_is_zone_type(u16 type)
{
	const u16 ns = 2, soa = 6, ds = 43, dnskey = 48;

	return type == ns || type == soa || type == ds || type == dnskey;
}

/* Whether these bytes of a TCP stream are the start of an ordinary query. */
bool bw_dns_opens(struct bw_data span);

enum bw_progress bw_dns_read(struct bw_dns *dns, struct bw_cursor *cursor, struct bw_parser *parser,
			     struct bw_data *span);

enum bw_progress bw_dns_read_datagram(struct bw_parser *parser, struct bw_data query,
				      struct bw_data *question);

u32 bw_dns_answer(struct bw_data query, struct bw_data question, bool nxdomain, u8 *to);

#endif
