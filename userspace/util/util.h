/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages, numbers as text, and the progress bar. */
#ifndef BLOOMWALL_UTIL_UTIL_H
#define BLOOMWALL_UTIL_UTIL_H

#include <stdio.h>

#include "core/util/shim.h"

#define BW_EXIT_ERROR 2

/*
 * One line on standard error, escaped, so that text from a list or packet may be formatted into
 * it as it is. bw_error() returns -1, and keeps the line for this thread's bw_last_error(). A
 * thread that has none of its own gets that of a worker.
 */
__printf(1, 2) int bw_error(const char *format, ...);
__printf(1, 2) void bw_notice(const char *format, ...);
const char *bw_last_error(void);

/* While this thread holds its errors they are only kept, for it to repeat with their context. */
void bw_defer_errors(bool defer);

/* Flushes standard output. Returns -1 if any write to it has failed, and says so once. */
int bw_flush_output(void);

/* Writes text with its control characters, and bytes that are not UTF-8, as \xNN. */
void bw_put_escaped(FILE *out, const char *text, size_t len);

/* The length of the UTF-8 character that text starts with, or 0 if it must be escaped. */
size_t bw_printable_length(const char *text, size_t len);

/* These leave the message to the caller. */
bool bw_parse_count(const char *text, u64 *count);		/* 1000, 1e10, 10G */
bool bw_parse_size(const char *text, u64 *bytes);		/* 512M, 1GiB */
bool bw_parse_duration(const char *text, u64 *milliseconds);	/* 90, 10m, 1h30m, 500ms */
bool bw_parse_rate(const char *text, double *rate);		/* strictly between 0 and 1 */

/* The value of a flag that has no argument, in a configuration file: yes or no. It reports. */
int bw_parse_switch(const char *key, const char *text, bool *on);

/* Short texts for people, for use as arguments: printf("%s", bw_size_text(n).text). */
struct bw_short_text {
	char text[32];
};

struct bw_short_text bw_count_text(u64 count);
struct bw_short_text bw_size_text(u64 bytes);
struct bw_short_text bw_duration_text(u64 milliseconds);

void bw_progress(const char *what, u64 done, u64 total);
void bw_progress_end(void);

#endif
