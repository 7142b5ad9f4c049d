/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetching over HTTP and HTTPS: certificates are checked, and redirects, size and stalls bounded. */
#ifndef BLOOMWALL_STREAM_FETCH_H
#define BLOOMWALL_STREAM_FETCH_H

#include <sys/socket.h>
#include <sys/types.h>

#include "core/util/shim.h"

struct bw_exchange {
	const char *const *headers;	/* to send, as "Name: value"; ends with NULL */

	/* From the last response, even after a failure. What is absent is zero or empty. */
	long status;
	char etag[256];
	char last_modified[64];
	u64 retry_after;		/* seconds */
};

/* Lets a command keep bloomwall's own lists from blocking a download. */
struct bw_fetch_hooks {
	/* Returns the context of the others, or NULL if this download does not need them. */
	void *(*open)(void);
	/* Before any packet for a URL: the first, and each redirect. proxy may be NULL. */
	void (*request)(void *context, const char *url, const char *proxy);
	/* Before each connection, to a server or a proxy. */
	void (*connect)(void *context, const struct sockaddr *address);
	/* At least once a second while the download is waited for. */
	void (*poll)(void *context);
	/* After a failure to get any response. Returns whether to try again. */
	bool (*retry)(void *context);
	void (*close)(void *context);
};

struct bw_fetch;

/**
 * bw_fetch_set_hooks() - use these hooks for every later download of this process
 * @hooks: all must be set
 */
void bw_fetch_set_hooks(const struct bw_fetch_hooks *hooks);

/**
 * bw_is_url() - test whether a FILE has to be downloaded
 * @path: the FILE
 *
 * Return: whether it is an http or https URL.
 */
bool bw_is_url(const char *path);

/**
 * bw_url_for_display() - reduce a URL to its scheme, host and port, as in "https://host/..."
 * @url: of any scheme
 *
 * Return: text for the caller to free, or NULL if there is no memory.
 */
char *bw_url_for_display(const char *url);

/**
 * bw_hide_url_secrets() - apply bw_url_for_display() to each URL in a message
 * @message: text in which a space ends each URL
 *
 * Return: text for the caller to free, or NULL if there is no memory.
 */
char *bw_hide_url_secrets(const char *message);

/**
 * bw_error_without_secrets() - bw_error(), for a message that may quote a URL of the user's
 * @format: as for printf()
 * @...: its arguments
 *
 * Return: -1.
 */
__printf(1, 2) int bw_error_without_secrets(const char *format, ...);

/**
 * bw_fetch_open() - send a request, and wait for the headers of the response
 * @url: an http or https URL
 * @exchange: the headers to send and those that were received, or NULL
 *
 * Any status other than 200 is an error, but 304 gives an empty body if headers were sent.
 *
 * Return: the download, or NULL after reporting.
 */
struct bw_fetch *bw_fetch_open(const char *url, struct bw_exchange *exchange);

/**
 * bw_fetch_read() - read the next bytes of the body, as it was published
 * @http: the download
 * @buffer: receives the bytes
 * @size: the most to read
 *
 * Return: their number, 0 at the end, or -1 after reporting.
 */
ssize_t bw_fetch_read(struct bw_fetch *http, void *buffer, size_t size);

/**
 * bw_fetch_size() - get the length of the body
 * @http: the download
 *
 * Return: the length, or 0 if it is not known.
 */
u64 bw_fetch_size(const struct bw_fetch *http);

/**
 * bw_fetch_close() - end a download and free it
 * @http: the download
 */
void bw_fetch_close(struct bw_fetch *http);

#endif
