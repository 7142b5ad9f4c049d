// SPDX-License-Identifier: GPL-2.0-only
#include <curl/curl.h>

#include "cli/cli.h"
#include "read/fetch.h"

#define REDIRECTS_MAX 5L
#define STALL_SECONDS 20L
#define STALL_BYTES_PER_SECOND 100L
#define BODY_MAX (4ULL << 30)

struct bw_fetch {
	CURLM *multi;
	CURL *curl;
	struct curl_slist *headers;
	char *name;
	bool done, paused;
	CURLcode result;
	u64 received;
	size_t at, len;
	char error[CURL_ERROR_SIZE];
	char body[16 * CURL_MAX_WRITE_SIZE];
};

bool bw_is_url(const char *path)
{
	return !strncasecmp(path, "http://", 7) || !strncasecmp(path, "https://", 8);
}

char *bw_url_for_display(const char *url)
{
	const char *host = bw_is_url(url) ? strstr(url, "://") + 3 : url;
	const char *user_end = memrchr(host, '@', strcspn(host, "/?#"));
	const char *rest = user_end ? user_end + 1 : host;
	char *shown;

	if (asprintf(&shown, "%.*s%.*s", (int)(host - url), url, (int)strcspn(rest, "?#"), rest) < 0)
		return NULL;
	return shown;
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

		if (curl_multi_perform(http->multi, &running) || !running) {
			const CURLMsg *message = curl_multi_info_read(http->multi, &queued);

			http->result = message ? message->data.result : CURLE_FAILED_INIT;
			http->done = true;
		} else if (!http->len) {
			curl_multi_poll(http->multi, NULL, 0, 1000, NULL);
		}
	}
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
				       *http->error ? http->error : curl_easy_strerror(http->result)) : 0;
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
	return bw_error("cannot fetch %s: the server answers with HTTP status %ld", http->name,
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
	configure(http, url);
	return curl_multi_add_handle(http->multi, http->curl) ? -1 : 0;
}

struct bw_fetch *bw_fetch_open(const char *url, struct bw_exchange *exchange)
{
	struct bw_fetch *http = calloc(1, sizeof(*http));
	struct bw_exchange unused = {};

	exchange = exchange ?: &unused;
	if (!http || prepare(http, url, exchange->headers)) {
		bw_error("out of memory");
	} else {
		pump(http);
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
	free(http->name);
	free(http);
}
