/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetching over HTTP and HTTPS: certificates are checked, and redirects, size and stalls bounded. */
#ifndef BLOOMWALL_READ_FETCH_H
#define BLOOMWALL_READ_FETCH_H

#include <sys/types.h>

#include "core/shim.h"

struct bw_exchange {
	const char *const *headers;	/* to send, as "Name: value"; ends with NULL */

	/* From the last response, even after a failure. What is absent is zero or empty. */
	long status;
	char etag[256];
	char last_modified[64];
	u64 retry_after;		/* seconds */
};

struct bw_fetch;

bool bw_is_url(const char *path);

/* The URL without user, password and query, where feeds keep their keys. The caller frees it. */
char *bw_url_for_display(const char *url);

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
