// SPDX-License-Identifier: GPL-2.0-only
#include <curl/curl.h>

#include "stream/fetch.h"
#include "util/util.h"

#define REDIRECTS_MAX 5L
#define STALL_SECONDS 20L
#define STALL_BYTES_PER_SECOND 100L
#define BODY_MAX (4ULL << 30)

struct bw_fetch {
	CURLM *multi;
	CURL *curl;
	struct curl_slist *headers;
	char *name;
	void *hook_context;		/* NULL if the hooks are not called */
	char *announced;		/* the last URL that they were told */
	bool done, paused;
	CURLcode result;
	u64 received;
	size_t at, len;
	char error[CURL_ERROR_SIZE];
	char body[16 * CURL_MAX_WRITE_SIZE];
};

static const struct bw_fetch_hooks *hooks;

void bw_fetch_set_hooks(const struct bw_fetch_hooks *new_hooks)
{
	hooks = new_hooks;
}

/* In libcurl's order. It does not read HTTP_PROXY. */
static const char *proxy_for(const char *url)
{
	static const char *const variables[][4] = {
		{ "http_proxy", "all_proxy", "ALL_PROXY" },
		{ "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY" },
	};
	const char *const *names = variables[!strncasecmp(url, "https", 5)];

	for (size_t i = 0; i < ARRAY_SIZE(*variables) && names[i]; i++) {
		const char *value = getenv(names[i]);

		if (value && *value)
			return value;
	}
	return NULL;
}

/*
 * libcurl has no callback for a redirect. But its first packet for a new URL follows one of the
 * three callbacks below, depending on whether it already has the address or a connection.
 */
static void announce_url(struct bw_fetch *http)
{
	const char *url = NULL;

	curl_easy_getinfo(http->curl, CURLINFO_EFFECTIVE_URL, &url);
	if (!url || (http->announced && !strcmp(url, http->announced)))
		return;
	free(http->announced);
	http->announced = strdup(url);
	hooks->request(http->hook_context, url, proxy_for(url));
}

static int before_resolving(void *resolver, void *reserved, void *http)
{
	(void)resolver;
	(void)reserved;
	announce_url(http);
	return 0;
}

static curl_socket_t before_connecting(void *context, curlsocktype purpose,
				       struct curl_sockaddr *peer)
{
	struct bw_fetch *http = context;

	(void)purpose;
	announce_url(http);
	hooks->connect(http->hook_context, &peer->addr);
	return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

static int before_request(void *http, char *remote, char *local, int remote_port, int local_port)
{
	(void)remote;
	(void)local;
	(void)remote_port;
	(void)local_port;
	announce_url(http);
	return CURL_PREREQFUNC_OK;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
	struct bw_fetch *http = context;

	size *= count;
	if (size > sizeof(http->body) - http->len) {
		http->paused = true;
		return CURL_WRITEFUNC_PAUSE;
	}
	memcpy(http->body + http->len, bytes, size);
	http->len += size;
	http->received += size;
	return size;
}

static void configure(struct bw_fetch *http, const char *url)
{
	const char *authorities = getenv("SSL_CERT_FILE");
	CURL *curl = http->curl;

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "bloomwall/" BLOOMWALL_VERSION);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, http->headers);
	curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXREDIRS, REDIRECTS_MAX);
	curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
			 strncasecmp(url, "https", 5) ? "http,https" : "https");
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, STALL_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, STALL_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, STALL_BYTES_PER_SECOND);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->error);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
	if (authorities && *authorities)
		curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);
	if (!http->hook_context)
		return;
	curl_easy_setopt(curl, CURLOPT_RESOLVER_START_FUNCTION, before_resolving);
	curl_easy_setopt(curl, CURLOPT_RESOLVER_START_DATA, http);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, before_connecting);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, http);
	curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, before_request);
	curl_easy_setopt(curl, CURLOPT_PREREQDATA, http);
}

/* Runs the transfer until there are bytes, or it ends. */
static void pump(struct bw_fetch *http)
{
	http->at = 0;
	http->len = 0;
	if (http->paused) {
		http->paused = false;
		curl_easy_pause(http->curl, CURLPAUSE_CONT);
	}
	while (!http->done && !http->len) {
		int running, queued;

		if (http->hook_context)
			hooks->poll(http->hook_context);
		if (curl_multi_perform(http->multi, &running) || !running) {
			const CURLMsg *message = curl_multi_info_read(http->multi, &queued);

			http->result = message ? message->data.result : CURLE_FAILED_INIT;
			http->done = true;
		} else if (!http->len) {
			curl_multi_poll(http->multi, NULL, 0, 1000, NULL);
		}
	}
}

/* Other details may quote a URL, a proxy's password, or what the server echoed. */
static const char *describe_failure(const struct bw_fetch *http)
{
	switch (http->result) {
	case CURLE_COULDNT_RESOLVE_HOST:
	case CURLE_COULDNT_CONNECT:
	case CURLE_OPERATION_TIMEDOUT:
	case CURLE_PARTIAL_FILE:
	case CURLE_TOO_MANY_REDIRECTS:
	case CURLE_SEND_ERROR:
	case CURLE_RECV_ERROR:
	case CURLE_SSL_CONNECT_ERROR:
	case CURLE_PEER_FAILED_VERIFICATION:
	case CURLE_SSL_CACERT_BADFILE:
		/* These name the host, which must be one that may be shown, or quote the proxy. */
		if (*http->error && !strstr(http->name, "://...") && !strstr(http->error, "://"))
			return http->error;
		break;
	default:
		break;
	}
	return curl_easy_strerror(http->result);
}

static int check_transfer(const struct bw_fetch *http)
{
	const char *cause = "";

	if (max(http->received, bw_fetch_size(http)) > BODY_MAX)
		return bw_error("cannot fetch %s: it is larger than the limit of %llu GiB; download it first",
				http->name, BODY_MAX >> 30);
	if (http->result == CURLE_PARTIAL_FILE)
		cause = "the download is truncated: ";
	else if (http->result == CURLE_OPERATION_TIMEDOUT)
		cause = "it stalled and timed out: ";
	else if (http->result == CURLE_UNSUPPORTED_PROTOCOL)
		cause = "it redirects to another protocol, or is not HTTP: ";
	return http->result ? bw_error("cannot fetch %s: %s%s", http->name, cause,
				       describe_failure(http)) : 0;
}

/* One that does not fit is useless, and is left out. */
static void copy_header(CURL *curl, const char *name, char *to, size_t size)
{
	struct curl_header *header;

	*to = '\0';
	if (!curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) &&
	    strlen(header->value) < size)
		strcpy(to, header->value);
}

static int check_response(struct bw_fetch *http, struct bw_exchange *exchange)
{
	curl_off_t retry_after = 0;

	curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &exchange->status);
	curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &retry_after);
	exchange->retry_after = max_t(curl_off_t, retry_after, 0);
	copy_header(http->curl, "ETag", exchange->etag, sizeof(exchange->etag));
	copy_header(http->curl, "Last-Modified", exchange->last_modified,
		    sizeof(exchange->last_modified));
	if (exchange->status < 400 && check_transfer(http))
		return -1;
	if (exchange->status == 200 || (exchange->status == 304 && http->headers))
		return 0;
	return bw_error("cannot fetch %s: the server answers with HTTP status %ld; check the URL, or try again later", http->name,
			exchange->status);
}

static int prepare(struct bw_fetch *http, const char *url, const char *const *headers)
{
	http->name = bw_url_for_display(url);
	http->curl = curl_easy_init();
	http->multi = curl_multi_init();
	if (!http->name || !http->curl || !http->multi)
		return -1;
	for (; headers && *headers; headers++) {
		struct curl_slist *longer = curl_slist_append(http->headers, *headers);

		if (!longer)
			return -1;
		http->headers = longer;
	}
	http->hook_context = hooks ? hooks->open() : NULL;
	configure(http, url);
	return curl_multi_add_handle(http->multi, http->curl) ? -1 : 0;
}

/* A proxy that cannot reach the server answers with a status of 500 or more. */
static bool should_retry(const struct bw_fetch *http)
{
	long status = 0;

	if (!http->hook_context)
		return false;
	curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status);
	if (http->result && !http->received)
		return hooks->retry(http->hook_context);
	return status >= 500 && http->announced && proxy_for(http->announced) &&
	       hooks->retry(http->hook_context);
}

static void restart(struct bw_fetch *http)
{
	curl_multi_remove_handle(http->multi, http->curl);
	free(http->announced);
	http->announced = NULL;
	http->result = CURLE_OK;
	http->received = 0;
	http->done = false;
	http->paused = false;
	curl_multi_add_handle(http->multi, http->curl);
}

struct bw_fetch *bw_fetch_open(const char *url, struct bw_exchange *exchange)
{
	struct bw_fetch *http = calloc(1, sizeof(*http));
	struct bw_exchange unused = {};

	exchange = exchange ?: &unused;
	if (!http || prepare(http, url, exchange->headers)) {
		bw_error("out of memory");
	} else {
		for (pump(http); should_retry(http); pump(http))
			restart(http);
		if (!check_response(http, exchange))
			return http;
	}
	bw_fetch_close(http);
	return NULL;
}

ssize_t bw_fetch_read(struct bw_fetch *http, void *buffer, size_t size)
{
	if (http->at == http->len) {
		pump(http);
		if (check_transfer(http))
			return -1;
	}
	size = min(size, http->len - http->at);
	memcpy(buffer, http->body + http->at, size);
	http->at += size;
	return size;
}

u64 bw_fetch_size(const struct bw_fetch *http)
{
	curl_off_t size = 0;

	curl_easy_getinfo(http->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
	return max_t(curl_off_t, size, 0);
}

void bw_fetch_close(struct bw_fetch *http)
{
	if (!http)
		return;
	curl_multi_remove_handle(http->multi, http->curl);
	curl_easy_cleanup(http->curl);
	curl_multi_cleanup(http->multi);
	curl_slist_free_all(http->headers);
	if (http->hook_context)
		hooks->close(http->hook_context);
	free(http->announced);
	free(http->name);
	free(http);
}
