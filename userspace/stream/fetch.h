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

/*
 * Waits for the response's head. Any status but 200 is reported and gives NULL, except that 304
 * in answer to headers gives an empty body. exchange may be NULL.
 */
struct bw_fetch *bw_fetch_open(const char *url, struct bw_exchange *exchange);

/* The next bytes of the body as it was published: 0 at its end, -1 after reporting. */
ssize_t bw_fetch_read(struct bw_fetch *http, void *buffer, size_t size);

/* The body's length, or 0 if it is unknown. */
u64 bw_fetch_size(const struct bw_fetch *http);

void bw_fetch_close(struct bw_fetch *http);

#endif
