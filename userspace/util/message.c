// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "util/util.h"

#define MESSAGE_MAX 2048

static __thread char last_error[MESSAGE_MAX];
static __thread bool deferring;
static char last_printed[MESSAGE_MAX];	/* by any thread; under the lock of stderr */

static struct {
	FILE *stream;
	char *text;
	size_t len;
} deferred_notices;

static __printf(3, 0) void print_line(FILE *out, char line[MESSAGE_MAX], const char *format,
				      va_list arguments)
{
	int saved_errno = errno;

	if (vsnprintf(line, MESSAGE_MAX, format, arguments) >= MESSAGE_MAX)
		strcpy(line + MESSAGE_MAX - sizeof("..."), "...");
	flockfile(stderr);
	bw_progress_end();
	fputs("bloomwall: ", out);
	bw_put_escaped(out, line, strlen(line));
	fputc('\n', out);
	funlockfile(stderr);
	errno = saved_errno;
}

/**
 * bw_error() - report an error
 * @format: as for printf()
 * @...: its arguments
 *
 * It prints one line on standard error, unless this thread defers its errors. The line is escaped,
 * so text from a list or a packet can be passed as it is. It is also kept for bw_last_error().
 *
 * Return: -1.
 */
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
		print_line(stderr, line, format, arguments);
		strcpy(last_printed, line);
		funlockfile(stderr);
	}
	va_end(arguments);
	strcpy(last_error, line);
	return -1;
}

/**
 * bw_notice() - print one escaped line on standard error that is not an error
 * @format: as for printf()
 * @...: its arguments
 */
void bw_notice(const char *format, ...)
{
	char line[MESSAGE_MAX];
	va_list arguments;

	va_start(arguments, format);
	print_line(deferred_notices.stream ?: stderr, line, format, arguments);
	va_end(arguments);
}

/**
 * bw_defer_notices() - keep notices until bw_print_deferred_notices()
 * @defer: true to start, and false to print later notices at once again
 *
 * Context: no other thread is running.
 */
void bw_defer_notices(bool defer)
{
	if (deferred_notices.stream)
		fclose(deferred_notices.stream);
	deferred_notices.stream = defer ? open_memstream(&deferred_notices.text,
							 &deferred_notices.len) : NULL;
}

/**
 * bw_print_deferred_notices() - print the notices that were kept, after deferring has stopped
 */
void bw_print_deferred_notices(void)
{
	fputs(deferred_notices.text ?: "", stderr);
	free(deferred_notices.text);
	deferred_notices.text = NULL;
}

/**
 * bw_last_error() - get the text of this thread's last error
 *
 * Return: the text. If this thread has none, it is the last error that any thread printed, or "".
 */
const char *bw_last_error(void)
{
	if (!*last_error) {
		flockfile(stderr);
		strcpy(last_error, last_printed);
		funlockfile(stderr);
	}
	return last_error;
}

/**
 * bw_defer_errors() - keep this thread's errors instead of printing them
 * @defer: true to start, which also clears the last error; false to stop
 *
 * The caller can then print bw_last_error() with more context, such as a file name.
 */
void bw_defer_errors(bool defer)
{
	deferring = defer;
	if (defer)
		*last_error = '\0';
}

/**
 * bw_flush_output() - flush standard output
 *
 * Return: 0, or -1 if any write to it has failed. That is reported only once.
 */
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
