// SPDX-License-Identifier: GPL-2.0-only
/*
 * A list may block the server that its next version comes from. So before a download uses a name
 * or an address, the kernel is asked about it. One that would be blocked goes on an allow list,
 * "_update.PID", which is removed when the download ends. No other list is changed.
 *
 * The entries have a short timeout, which is renewed, so a process that is killed leaves nothing
 * allowed. The next download removes its empty list.
 *
 * The allow list applies only to loopback and to the interfaces that the download and its DNS
 * queries leave by, so the clients of a gateway stay filtered. Policy routing can make that
 * choice wrong. A download that fails is therefore tried once more, with every interface.
 */
#include <arpa/nameser.h>
#include <curl/curl.h>
#include <netdb.h>
#include <resolv.h>
#include <time.h>
#include <unistd.h>

#include "core/util/local.h"
#include "core/util/record.h"
#include "host/host.h"
#include "host/resolvers.h"
#include "lists/access.h"
#include "util/util.h"

#define TIMEOUT_MS 15000
#define RENEW_SECONDS 3
#define MAX_ALIASES 8

struct access {
	struct bw_kernel *kernel;
	struct bw_lists lists;		/* as they were when the download began */
	char name[BLOOMWALL_MAX_LIST_NAME + 1];
	struct bw_list_settings settings;
	char *records;			/* the entries, as added records */
	size_t records_len;
	bool changed, created, widened, failed;
	time_t renewed_at;
	bool names_blocked;		/* some list blocks names */
	bool resolvers_checked;
	u16 server_port, peer_port;	/* the peer is the server or its proxy */
	struct bw_key_buffer buffer;
};

static time_t seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

static bool stops_packets(enum bloomwall_action action)
{
	return action == BLOOMWALL_DROP || action == BLOOMWALL_BLOCK;
}

/* Whether a list applies to the download, its DNS queries, or the replies to their ports. */
static bool may_apply(const struct access *access, const struct bw_list_settings *settings,
		      bool is_address)
{
	const u16 ports[] = { 53, 853, access->server_port, access->peer_port };

	if (is_address && settings->side == BLOOMWALL_SIDE_INBOUND)
		return false;
	for (unsigned int i = 0; i < settings->ports.count; i++) {
		const struct bloomwall_ports *range = &settings->ports.items[i];

		if (range->last >= IPPORT_RESERVED)
			return true;
		for (size_t j = 0; j < ARRAY_SIZE(ports); j++) {
			if (range->first <= ports[j] && ports[j] <= range->last)
				return true;
		}
	}
	return !settings->ports.count;
}

/* The user's own allow lists are ignored, because they may apply only to other traffic. */
static bool is_blocked(struct access *access, const struct bw_question *question)
{
	const struct bw_match *matches;
	int count = bw_kernel_check(access->kernel, question, NULL, true, &matches);

	for (int i = 0; i < count; i++) {
		const struct bw_list_info *list = bw_lists_find(&access->lists, matches[i].list);

		if (stops_packets(matches[i].action) && !matches[i].waived &&
		    (!list || may_apply(access, &list->settings, question->has_address)))
			return true;
	}
	return false;
}

static void add_entry(struct access *access, const struct bw_entry *entry)
{
	u8 record[BW_ADDED_HEAD + BW_RECORD_MAX];
	size_t len = bw_added_write(entry, TIMEOUT_MS, record);
	char *longer;

	if (access->records && memmem(access->records, access->records_len, record, len))
		return;
	longer = realloc(access->records, access->records_len + len);
	if (!longer)
		return;
	memcpy(longer + access->records_len, record, len);
	access->records = longer;
	access->records_len += len;
	access->changed = true;
}

static int send_entries(struct access *access)
{
	struct bw_list_change change = {
		.name = access->name, .flags = BLOOMWALL_F_CREATE, .settings = &access->settings,
	};

	if (bw_change_begin(access->kernel) || bw_change_list(access->kernel, &change))
		return -1;
	for (size_t at = 0; at < access->records_len;) {
		struct bw_entry entry;
		u64 timeout;

		at += bw_added_read((u8 *)access->records + at, access->records_len - at, &entry,
				    &timeout);
		if (bw_change_add(access->kernel, &entry, timeout))
			return -1;
	}
	return bw_change_commit(access->kernel, NULL, 0);
}

/* Commits any change, and renews the timeouts when that is due. */
static void commit(void *context)
{
	struct access *access = context;

	if (!access->records || access->failed ||
	    (!access->changed && seconds_now() < access->renewed_at + RENEW_SECONDS))
		return;
	access->changed = false;
	access->renewed_at = seconds_now();
	access->failed = send_entries(access);
	access->created |= !access->failed;
	if (access->failed)
		bw_notice("a list blocks this download, and a temporary allow list cannot be added (%s); unload a list, or run \"bloomwall pause --for 5m\" first",
			  bw_last_error());
}

static void add_interface(struct access *access, const char *name)
{
	struct bloomwall_interface *items = access->settings.interfaces.items;
	unsigned int *count = &access->settings.interfaces.count;

	if (!*name || access->widened || *count == BLOOMWALL_MAX_SETTINGS)
		return;
	for (unsigned int i = 0; i < *count; i++) {
		if (!strcmp(items[i].name, name))
			return;
	}
	snprintf(items[(*count)++].name, sizeof(items->name), "%s", name);
	access->changed = true;
}

/* Returns whether the address is this machine's own, or in a local range. */
static bool allow_address(struct access *access, const struct bw_address *address)
{
	struct bw_question question = { .has_address = true, .address = bw_entry_of_address(address) };
	char interface[IF_NAMESIZE] = "";

	bw_interface_towards(address, interface);
	add_interface(access, interface);
	if (is_blocked(access, &question))
		add_entry(access, &question.address);
	return !strcmp(interface, "lo") || (address->len == 4 ?
	       bw_is_local4(question.address.v4.first) : bw_is_local6(question.address.v6.first));
}

/* The entry is the request's host: an exact name, or an address in brackets. */
static void allow_request(struct access *access, struct bw_request request)
{
	struct bw_question question = { .has_request = true, .request = request };
	u8 key[BLOOMWALL_MAX_NAME + 2];
	struct bw_entry entry = { .kind = BW_KEY, .key = { key, request.host_len } };

	if (request.host_len >= sizeof(key) || !is_blocked(access, &question))
		return;
	memcpy(key, request.key, request.host_len);
	if (*key != '[')
		key[entry.key.len++] = BLOOMWALL_KEY_EXACT;
	add_entry(access, &entry);
}

/* A resolver that uses DNSSEC or QNAME minimisation also queries each parent domain. */
static void allow_name(void *access, const struct bw_request *name)
{
	for (u32 len = 1; len <= name->host_len; len++) {
		if (name->key[len - 1] == '.')
			allow_request(access, (struct bw_request){ name->key, len, len });
	}
}

static void allow_resolver(void *access, const struct bw_address *address)
{
	allow_address(access, address);
}

/* Resolvers are excluded when a list is loaded, but may have been added, or changed since. */
static void allow_resolvers(struct access *access)
{
	/* Only the route is looked up, for a resolver that starts at a.root-servers.net. */
	static const char *const roots[] = { "198.41.0.4", "2001:503:ba3e::2:30" };

	if (access->resolvers_checked)
		return;
	access->resolvers_checked = true;
	bw_each_resolver(allow_resolver, allow_name, access);
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		char interface[IF_NAMESIZE] = "";
		struct bw_address root;

		bw_address_of_text(roots[i], &root);
		bw_interface_towards(&root, interface);
		add_interface(access, interface);
	}
}

/* Replaces a name by the target of its CNAME record. Returns false if it has none. */
static bool follow_alias(char name[NS_MAXDNAME])
{
	struct __res_state resolver = {};
	u8 answer[NS_PACKETSZ];
	const u8 *at = answer + NS_HFIXEDSZ, *end;
	int len;

	if (res_ninit(&resolver))
		return false;
	resolver.retrans = 2;
	resolver.retry = 1;
	len = res_nquery(&resolver, name, ns_c_in, ns_t_cname, answer, sizeof(answer));
	res_nclose(&resolver);
	if (len < NS_HFIXEDSZ)
		return false;
	end = answer + min_t(int, len, sizeof(answer));
	len = dn_skipname(at, end);
	if (len < 0 || end - at <= len + NS_QFIXEDSZ)
		return false;
	at += len + NS_QFIXEDSZ;
	len = dn_skipname(at, end);
	if (len < 0 || end - at <= len + NS_RRFIXEDSZ || get_unaligned_be16(at + len) != ns_t_cname)
		return false;
	return dn_expand(answer, end, at + len + NS_RRFIXEDSZ, name, NS_MAXDNAME) > 0;
}

/*
 * Allows a host's name to be resolved and sent. A resolver such as Unbound queries the target of a
 * CNAME itself and caches a failure, so the targets are found before the name is resolved.
 */
static void allow_host(struct access *access, const char *host, bool resolved_here)
{
	struct bw_question question;
	char name[NS_MAXDNAME];

	snprintf(name, sizeof(name), "%s", host);
	for (unsigned int i = 0; i <= MAX_ALIASES; i++) {
		if (bw_parse_question(name, strlen(name), &question, &access->buffer) ||
		    question.has_address)
			return;
		allow_name(access, &question.request);
		if (resolved_here)
			allow_resolvers(access);
		commit(access);
		if (!resolved_here || !access->names_blocked || !follow_alias(name))
			return;
	}
}

/* A part of a URL, or of a proxy that may lack its scheme. The caller frees it with curl_free(). */
static char *url_part(const char *url, CURLUPart which)
{
	CURLU *parsed = curl_url();
	char *part = NULL;

	if (parsed && !curl_url_set(parsed, CURLUPART_URL, url,
				    CURLU_GUESS_SCHEME | CURLU_NON_SUPPORT_SCHEME))
		curl_url_get(parsed, which, &part, CURLU_DEFAULT_PORT | CURLU_PUNYCODE);
	curl_url_cleanup(parsed);
	return part;
}

static struct bw_address address_of(const struct sockaddr *socket)
{
	struct bw_address address = { .len = socket->sa_family == AF_INET ? 4 : 16 };

	if (socket->sa_family == AF_INET)
		memcpy(address.bytes, &((const struct sockaddr_in *)socket)->sin_addr, 4);
	else
		memcpy(address.bytes, &((const struct sockaddr_in6 *)socket)->sin6_addr, 16);
	return address;
}

/* Allows each address of a host. Returns whether one is this machine's own, or in a local range. */
static bool allow_addresses(struct access *access, const char *host)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct addrinfo *found;
	bool local = false;

	if (*host == '[')
		host = strndupa(host + 1, strcspn(host + 1, "]"));
	if (getaddrinfo(host, NULL, &hints, &found))
		return false;
	for (const struct addrinfo *each = found; each; each = each->ai_next) {
		struct bw_address address = address_of(each->ai_addr);

		local |= allow_address(access, &address);
	}
	freeaddrinfo(found);
	return local;
}

/*
 * The connections of a nearby proxy may pass the lists too, and only the proxy knows the server's
 * address. So the name is also resolved here, unless the user chose a kind of proxy that avoids it.
 */
static void allow_through_proxy(struct access *access, const char *host, const char *proxy)
{
	char *proxy_host = url_part(proxy, CURLUPART_HOST), *port = url_part(proxy, CURLUPART_PORT);
	bool nearby = false;

	access->peer_port = atoi(port ?: "1080");
	if (proxy_host) {
		allow_host(access, proxy_host, true);
		nearby = allow_addresses(access, proxy_host);
	}
	if (!strncasecmp(proxy, "socks5h:", 8) || !strncasecmp(proxy, "socks4a:", 8))
		nearby = false;
	allow_host(access, host, nearby);
	if (nearby)
		allow_addresses(access, host);
	/* With no_proxy, or with SOCKS, libcurl may still resolve the name itself. */
	allow_resolvers(access);
	curl_free(proxy_host);
	curl_free(port);
}

static void before_request(void *context, const char *url, const char *proxy)
{
	char *host = url_part(url, CURLUPART_HOST), *port = url_part(url, CURLUPART_PORT);
	struct access *access = context;
	struct bw_question question;

	access->server_port = atoi(port ?: "0");
	if (host && proxy)
		allow_through_proxy(access, host, proxy);
	else if (host)
		allow_host(access, host, true);
	if (!bw_parse_question(url, strlen(url), &question, &access->buffer) && question.has_request)
		allow_request(access, question.request);
	commit(access);
	curl_free(host);
	curl_free(port);
}

static void before_connect(void *access, const struct sockaddr *peer)
{
	struct bw_address address;

	if (peer->sa_family != AF_INET && peer->sa_family != AF_INET6)
		return;
	address = address_of(peer);
	allow_address(access, &address);
	commit(access);
}

static bool widen(void *context)
{
	struct access *access = context;

	if (!access->created || access->failed || access->widened)
		return false;
	access->widened = true;
	access->settings.interfaces.count = 0;
	access->changed = true;
	commit(access);
	return true;
}

static void remove_list(struct bw_kernel *kernel, const char *name)
{
	struct bw_list_change change = { .name = name, .flags = BLOOMWALL_F_REMOVE };

	if (!bw_change_begin(kernel) && !bw_change_list(kernel, &change))
		bw_change_commit(kernel, NULL, 0);
}

static void close_access(void *context)
{
	struct access *access = context;

	if (access->created)
		remove_list(access->kernel, access->name);
	bw_lists_free(&access->lists);
	bw_kernel_close(access->kernel);
	free(access->records);
	free(access);
}

static bool is_left_over(const struct bw_list_info *list)
{
	return bw_list_is_temporary(list->name) && !list->loaded_at &&
	       list->settings.action == BLOOMWALL_ALLOW &&
	       !memcmp(&list->added, &(struct bloomwall_counts){}, sizeof(list->added));
}

static void *open_access(void)
{
	struct access *access = bw_kernel_present() ? calloc(1, sizeof(*access)) : NULL;
	bool needed = false;

	if (!access)
		return NULL;
	snprintf(access->name, sizeof(access->name), BW_UNSAVED_PREFIX "%d", getpid());
	access->settings.named = BW_SET_ACTION | BW_SET_INTERFACES;
	access->settings.action = BLOOMWALL_ALLOW;
	add_interface(access, "lo");
	access->kernel = bw_kernel_open();
	if (access->kernel)
		bw_lists_get(access->kernel, NULL, &access->lists);
	for (size_t i = 0; i < access->lists.count; i++) {
		const struct bw_list_info *list = &access->lists.items[i];

		if (is_left_over(list))
			remove_list(access->kernel, list->name);
		if (!stops_packets(list->settings.action))
			continue;
		needed = true;
		access->names_blocked |= list->loaded.names || list->added.names || list->filter_len;
	}
	if (needed)
		return access;
	close_access(access);
	return NULL;
}

const struct bw_fetch_hooks bw_access_hooks = {
	.open = open_access,
	.request = before_request,
	.connect = before_connect,
	.poll = commit,
	.retry = widen,
	.close = close_access,
};
