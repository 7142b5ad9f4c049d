// SPDX-License-Identifier: GPL-2.0-only
/* What may be shown of a URL. Feeds keep their keys in its user, password, path and query. */
#include <ctype.h>
#include <stdarg.h>

#include "stream/fetch.h"
#include "util/util.h"

#define HIDDEN "..."

bool bw_is_url(const char *path)
{
	return !strncasecmp(path, "http://", 7) || !strncasecmp(path, "https://", 8);
}

/*
 * A password with an unescaped "/", "?" or "#" ends the authority early, and then the user and the
 * start of the password look like a host and a port.
 */
static bool is_host_and_port(const char *host, const char *rest, const char *end)
{
	const char *bracket = *host == '[' ? memchr(host, ']', rest - host) : NULL;
	const char *port = bracket ? bracket + 1 : memchr(host, ':', rest - host) ?: rest;

	for (const char *at = host; !bracket && at < port; at++) {
		if (isascii(*at) && !isalnum(*at) && !strchr("-._", *at))
			return false;
	}
	if (port < rest && port + 1 + strspn(port + 1, "0123456789") < rest)
		return false;
	return !memchr(rest, '@', end - rest) ||
	       (port == rest && memchr(host, '.', rest - host));
}

/* Writes what follows "://", from text up to end, without anything but the host and port. */
static void put_host(FILE *out, const char *text, const char *end)
{
	const char *rest = min(text + strcspn(text, "/?#"), end);
	const char *user_end = memrchr(text, '@', rest - text);
	const char *host = user_end ? user_end + 1 : text;

	if (is_host_and_port(host, rest, end))
		fprintf(out, "%.*s%s", (int)(rest - host), host, end - rest > 1 ? "/" HIDDEN : "");
	else
		fputs(HIDDEN, out);
}

char *bw_url_for_display(const char *url)
{
	const char *scheme_end = strstr(url, "://"), *authority = scheme_end ? scheme_end + 3 : url;
	char *shown = NULL;
	size_t len;
	FILE *out = open_memstream(&shown, &len);

	if (!out)
		return NULL;
	fwrite(url, 1, authority - url, out);
	put_host(out, authority, authority + strlen(authority));
	fclose(out);
	return shown;
}

/* Where the URL ends in a message, given what follows its "://". */
static const char *end_of_url(const char *authority)
{
	const char *end = authority + strcspn(authority, " ");
	const char *path = authority + strcspn(authority, "/ ");

	/* One that is already hidden may go on with a line number, or an archive's member. */
	if (!strncmp(path, "/" HIDDEN, strlen("/" HIDDEN)) && strchr(":( ", path[strlen("/" HIDDEN)]))
		return path + strlen("/" HIDDEN);
	while (end > authority && strchr(":;,\"", end[-1]))
		end--;
	return end;
}

char *bw_hide_url_secrets(const char *message)
{
	const char *scheme_end;
	char *shown = NULL;
	size_t len;
	FILE *out = open_memstream(&shown, &len);

	if (!out)
		return NULL;
	while ((scheme_end = strstr(message, "://"))) {
		const char *authority = scheme_end + 3;

		fwrite(message, 1, authority - message, out);
		message = end_of_url(authority);
		put_host(out, authority, message);
	}
	fputs(message, out);
	fclose(out);
	return shown;
}

int bw_error_without_secrets(const char *format, ...)
{
	char *message, *shown = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&message, format, arguments) >= 0) {
		shown = bw_hide_url_secrets(message);
		free(message);
	}
	va_end(arguments);
	bw_error("%s", shown ?: "out of memory");
	free(shown);
	return -1;
}
