// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>

#include "util/util.h"

#define MESSAGE_MAX 2048

static __thread char last_error[MESSAGE_MAX];
static __thread bool deferring;
static char last_said[MESSAGE_MAX];	/* by any thread; under the lock of stderr */

/* The C1 controls, line separators, and the marks that reverse the direction of text. */
static bool is_control(u32 code)
{
	return code < 0xa0 || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

size_t bw_printable_length(const char *text, size_t len)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	u8 lead = *text;
	size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
	u32 code = lead & (0x7f >> size);

	if (lead < 0x80)
		return lead >= ' ' && lead != 0x7f;
	if (lead < 0xc0 || lead > 0xf4 || size > len)
		return 0;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return is_control(code) ? 0 : size;
}

void bw_put_escaped(FILE *out, const char *text, size_t len)
{
	const char *end = text + len, *run = text;

	while (text < end) {
		size_t size = bw_printable_length(text, end - text);

		if (size) {
			text += size;
			continue;
		}
		fwrite(run, 1, text - run, out);
		fprintf(out, "\\x%02x", (u8)*text);
		run = ++text;
	}
	fwrite(run, 1, text - run, out);
}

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
