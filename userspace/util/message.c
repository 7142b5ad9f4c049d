// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "util/util.h"

#define MESSAGE_MAX 2048

static __thread char last_error[MESSAGE_MAX];
static __thread bool deferring;
static char last_printed[MESSAGE_MAX];	/* by any thread; under the lock of stderr */

static __printf(2, 0) void print_line(char line[MESSAGE_MAX], const char *format,
				      va_list arguments)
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

	/* Use a separate buffer, because last_error may be one of the arguments. */
	va_start(arguments, format);
	if (deferring) {
		vsnprintf(line, sizeof(line), format, arguments);
	} else {
		flockfile(stderr);
		print_line(line, format, arguments);
		strcpy(last_printed, line);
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
	print_line(line, format, arguments);
	va_end(arguments);
}

const char *bw_last_error(void)
{
	if (!*last_error) {
		flockfile(stderr);
		strcpy(last_error, last_printed);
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
		/* stdio does not keep the cause of an earlier write error. */
		bw_error("cannot write to standard output: %s",
			 error ? strerror(error) : "the disk is full, or the program that reads the pipe has ended");
	}
	return failed ? -1 : 0;
}
