// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "util/util.h"

#define MESSAGE_MAX 2048

static __thread char last_error[MESSAGE_MAX];
static __thread bool deferring;
static char last_said[MESSAGE_MAX];	/* by any thread; under the lock of stderr */

static __printf(2, 0) void say(char line[MESSAGE_MAX], const char *format, va_list arguments)
{
	int saved_errno = errno;

	if (vsnprintf(line, MESSAGE_MAX, format, arguments) >= MESSAGE_MAX)
		strcpy(line + MESSAGE_MAX - sizeof("..."), "...");
	flockfile(stderr);
	bw_progress_end();
	fputs("bloomwall: ", stderr);
	bw_put_escaped(stderr, line, strlen(line));
	fputc('\n', stderr);
	funlockfile(stderr);
	errno = saved_errno;
}

int bw_error(const char *format, ...)
{
	char line[MESSAGE_MAX];
	va_list arguments;

	/* Not straight into last_error, which may be one of the arguments. */
	va_start(arguments, format);
	if (deferring) {
		vsnprintf(line, sizeof(line), format, arguments);
	} else {
		flockfile(stderr);
		say(line, format, arguments);
		strcpy(last_said, line);
		funlockfile(stderr);
	}
	va_end(arguments);
	strcpy(last_error, line);
	return -1;
}

void bw_notice(const char *format, ...)
{
	char line[MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	say(line, format, arguments);
	va_end(arguments);
}

const char *bw_last_error(void)
{
	if (!*last_error) {
		flockfile(stderr);
		strcpy(last_error, last_said);
		funlockfile(stderr);
	}
	return last_error;
}

void bw_defer_errors(bool defer)
{
	deferring = defer;
	if (defer)
		*last_error = '\0';
}

int bw_flush_output(void)
{
	static bool failed;
	int error = fflush(stdout) ? errno : 0;

	if (!failed && (error || ferror(stdout))) {
		failed = true;
		/* The C library forgets why an earlier write failed. */
		bw_error("cannot write to standard output: %s",
			 error ? strerror(error) : "the disk is full, or the reader has gone");
	}
	return failed ? -1 : 0;
}
