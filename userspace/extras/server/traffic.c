// SPDX-License-Identifier: GPL-2.0-only
#include <netinet/in.h>

#include "entry/span.h"
#include "extras/server/traffic.h"
#include "lists/settings.h"

static const struct {
	const char *prefix;
	u16 port;
} schemes[] = {
	{ "http://", 80 }, { "https://", 443 }, { "ws://", 80 }, { "wss://", 443 },
	{ "ftp://", 21 }, { "whois://", 43 }, { "gopher://", 70 },
};

static void add_port(struct bw_check_traffic *traffic, u16 protocol, u16 port)
{
	traffic->ports[traffic->port_count++] = (struct bloomwall_ports){ protocol, port, port };
}

static bool read_port(struct bw_span text, u64 *port)
{
	return bw_span_number(text, port) && *port <= U16_MAX;
}

/* An IPv6 address has a port only after its brackets. */
static bool find_port(struct bw_span authority, u64 *port)
{
	while (bw_span_has(authority, '@'))
		bw_span_cut(&authority, '@');
	if (bw_span_opens(authority, "["))
		bw_span_cut(&authority, ']');
	bw_span_cut(&authority, ':');
	return read_port(authority, port);
}

static void read_item(struct bw_span item, const struct bw_question *question,
		      enum bloomwall_side lone_address, struct bw_check_traffic *traffic)
{
	size_t scheme_len = bw_canon_scheme(bw_span_bytes(item), item.len);
	struct bw_span authority = bw_span_from(item, scheme_len);
	u64 port;

	authority.len = bw_canon_authority(bw_span_bytes(authority), authority.len);
	traffic->side = BLOOMWALL_SIDE_DST;
	if (find_port(authority, &port)) {
		add_port(traffic, IPPROTO_TCP, port);
	} else if (scheme_len) {
		/* With any other scheme the port is unknown, so no list is left out for it. */
		for (size_t i = 0; i < ARRAY_SIZE(schemes); i++)
			if (bw_span_starts(item, schemes[i].prefix))
				add_port(traffic, IPPROTO_TCP, schemes[i].port);
	} else {
		add_port(traffic, IPPROTO_TCP, 80);
		add_port(traffic, IPPROTO_TCP, 443);
		if (!question->has_request)
			traffic->side = lone_address;
	}
}

static int set_port(struct bw_check_traffic *traffic, const char *hint)
{
	struct bw_span text = bw_string_span(hint);
	bool udp;
	u64 port;

	traffic->port_count = 0;
	if (bw_span_is(text, "any"))
		return 0;
	udp = !bw_span_eat(&text, "tcp/") && bw_span_eat(&text, "udp/");
	if (!read_port(text, &port))
		return bw_error("the port is not valid; write it as 443, tcp/443, udp/53 or \"any\"");
	add_port(traffic, udp ? IPPROTO_UDP : IPPROTO_TCP, port);
	return 0;
}

static int set_side(struct bw_check_traffic *traffic, const char *hint)
{
	for (traffic->side = 0; traffic->side < __BLOOMWALL_SIDE_COUNT; traffic->side++)
		if (!strcmp(hint, bw_side_name(traffic->side)))
			return 0;
	return bw_error("the side to match must be src, dst, both or inbound");
}

int bw_traffic_of_item(const char *item, size_t len, const struct bw_question *question,
		       const struct bw_traffic_hints *hints, struct bw_check_traffic *traffic)
{
	*traffic = (struct bw_check_traffic){};
	read_item(bw_span_trim((struct bw_span){ item, len }), question, hints->lone_address, traffic);
	if (hints->client && !bw_address_of_text(hints->client, &traffic->client))
		return bw_error("the client is not an address; give one IPv4 or IPv6 address");
	if (hints->port && set_port(traffic, hints->port))
		return -1;
	return hints->side ? set_side(traffic, hints->side) : 0;
}
