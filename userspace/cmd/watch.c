// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "netlink/lists.h"
#include "netlink/watch.h"
#include "report/verdict.h"

struct watcher {
	bool json;
	u64 count;		/* events still to print; 0 for no end */
	char **lists;		/* ends with NULL */
	u64 lost;		/* since the last event that was printed */
};

/* An event's parts as text. No attribute is longer than 64 KiB. */
struct words {
	char protocol[16], source[INET6_ADDRSTRLEN], destination[INET6_ADDRSTRLEN];
	char entry_room[BW_TEXT_MAX], request_room[U16_MAX + 16];
	const char *entry, *seen_in;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct watcher *watcher = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &watcher->json;
		return 0;
	case 'c':
		if (bw_parse_count(arg, &watcher->count) && watcher->count)
			return 0;
		return bw_error("--count takes a whole number of 1 or more, not \"%s\"", arg);
	}
	return ARGP_ERR_UNKNOWN;
}

static const struct argp argp = {
	.options = (const struct argp_option[]){
		{ "count", 'c', "N", 0, "Stop after N matches", 0 },
		{}
	},
	.parser = parse_option,
	.args_doc = "[LIST...]",
	.doc = "Print matches as they happen, for the named lists or for all lists. Each line has the time, verdict, list, entry, protocol, source, destination, and the requested name or URL. If there are too many matches, as in a flood, some are not printed but only counted.\vExamples:\n"
	       "  bloomwall watch\n"
	       "  bloomwall watch ads --json | jq -r .name",
	.children = (const struct argp_child[]){ { .argp = &bw_json_argp }, {} },
};

static void format_address(const struct bw_address *address, char text[INET6_ADDRSTRLEN])
{
	inet_ntop(address->len == 4 ? AF_INET : AF_INET6, address->bytes, text, INET6_ADDRSTRLEN);
}

static void format_event(const struct bw_event *event, struct words *words)
{
	static const char *const protocols[U8_MAX + 1] = {
		[IPPROTO_ICMP] = "icmp", [IPPROTO_TCP] = "tcp", [IPPROTO_UDP] = "udp",
		[IPPROTO_GRE] = "gre", [IPPROTO_ESP] = "esp", [IPPROTO_ICMPV6] = "icmpv6",
		[IPPROTO_SCTP] = "sctp",
	};
	static const char *const seen_in_names[U8_MAX + 1] = {
		[BLOOMWALL_SEEN_IN_DNS] = "dns", [BLOOMWALL_SEEN_IN_HTTP] = "http",
		[BLOOMWALL_SEEN_IN_TLS] = "tls", [BLOOMWALL_SEEN_IN_QUIC] = "quic",
		[BLOOMWALL_SEEN_IN_SOCKS] = "socks",
	};

	if (protocols[event->protocol])
		strcpy(words->protocol, protocols[event->protocol]);
	else
		sprintf(words->protocol, "%u", event->protocol);
	format_address(&event->source, words->source);
	format_address(&event->destination, words->destination);
	words->entry = bw_match_entry(&event->match, words->entry_room);
	words->seen_in = seen_in_names[(u8)event->seen_in];
}

/* Formats the first @len bytes of the event's key as a name or URL. Returns NULL if @len is 0. */
static const char *request_text(const struct bw_event *event, size_t len, struct words *words)
{
	struct bw_request request = { event->request.key, event->request.host_len, len };

	if (!len)
		return NULL;
	bw_format_request(&request, words->request_room);
	return words->request_room;
}

static json_t *port_json(const struct bw_event *event, u16 port)
{
	return event->has_ports ? json_integer(port) : json_null();
}

static int print_json(const struct bw_event *event, struct words *words, u64 lost)
{
	const struct bw_request *request = &event->request;
	size_t url_len = request->len > request->host_len ? request->len : 0;
	json_t *name = bw_json_text(request_text(event, request->host_len, words));
	json_t *url = bw_json_text(request_text(event, url_len, words));

	return bw_json_print(json_pack("{s:f, s:s, s:o, s:o, s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o}",
				       "time", event->time / 1e9,
				       "verdict", bw_verdict_name(&event->match),
				       "list", bw_json_text(event->match.list),
				       "entry", bw_json_text(words->entry),
				       "protocol", words->protocol,
				       "src", words->source,
				       "dst", words->destination,
				       "sport", port_json(event, event->source_port),
				       "dport", port_json(event, event->destination_port),
				       "name", name,
				       "url", url,
				       "seen_in", bw_json_text(words->seen_in),
				       "lost", bw_json_count(lost)));
}

static void print_endpoint(const struct bw_event *event, const char *address, u16 port)
{
	if (!event->has_ports)
		printf("%s\t", address);
	else
		printf(event->source.len == 4 ? "%s:%u\t" : "[%s]:%u\t", address, port);
}

static int print_text(const struct bw_event *event, struct words *words)
{
	const char *request = request_text(event, event->request.len, words) ?: "-";
	time_t seconds = event->time / 1000000000;
	char clock[16];

	strftime(clock, sizeof(clock), "%T", localtime(&seconds));
	printf("%s.%03llu\t%s\t%s\t%s\t%s\t", clock, event->time / 1000000 % 1000,
	       bw_verdict_name(&event->match), event->match.list, words->entry ?: "-",
	       words->seen_in ?: words->protocol);
	print_endpoint(event, words->source, event->source_port);
	print_endpoint(event, words->destination, event->destination_port);
	bw_put_escaped(stdout, request, strlen(request));
	putchar('\n');
	return 0;
}

static bool is_wanted(char *const *lists, const char *name)
{
	for (size_t i = 0; lists[i]; i++) {
		if (!strcmp(lists[i], name))
			return true;
	}
	return !*lists;
}

static int take_event(void *context, const struct bw_event *event)
{
	struct watcher *watcher = context;
	struct words words;

	if (event->lost)
		bw_notice("lost %llu event%s", event->lost, event->lost == 1 ? "" : "s");
	watcher->lost += event->lost;
	if (!event->has_match || !is_wanted(watcher->lists, event->match.list))
		return 0;
	format_event(event, &words);
	if ((watcher->json ? print_json(event, &words, watcher->lost) : print_text(event, &words)) ||
	    bw_flush_output())
		return -1;
	watcher->lost = 0;
	return watcher->count && !--watcher->count;
}

/* Checks that the lists exist. With a mistyped name, it would seem that nothing matches. */
static int find_lists(struct bw_kernel *kernel, char *const *names)
{
	for (; *names; names++) {
		if (bw_list_require(kernel, *names))
			return -1;
	}
	return 0;
}

/* A signal is the normal way to end, so the status is 0. Every event is already flushed. */
static void stop(int number)
{
	(void)number;
	_exit(0);
}

int bw_cmd_watch(int argc, char **argv)
{
	struct watcher watcher = {};
	struct bw_kernel *kernel;
	int result = -1;

	watcher.lists = argv + bw_parse_args(&argp, argc, argv, &watcher);
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	kernel = bw_kernel_open();
	if (kernel && !find_lists(kernel, watcher.lists) && !bw_watch_start(kernel)) {
		bw_notice("watching; Ctrl-C stops");
		result = bw_watch(kernel, take_event, &watcher);
	}
	bw_kernel_close(kernel);
	return result < 0 ? BW_EXIT_ERROR : 0;
}
