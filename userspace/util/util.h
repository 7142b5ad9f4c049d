/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages, numbers as text, and the progress bar. */
#ifndef BLOOMWALL_UTIL_UTIL_H
#define BLOOMWALL_UTIL_UTIL_H

#include <stdio.h>

#include "core/util/shim.h"

#define BW_EXIT_ERROR 2

__printf(1, 2) int bw_error(const char *format, ...);
__printf(1, 2) void bw_notice(const char *format, ...);
const char *bw_last_error(void);
void bw_defer_errors(bool defer);
void bw_defer_notices(bool defer);
void bw_print_deferred_notices(void);
int bw_flush_output(void);
void bw_put_escaped(FILE *out, const char *text, size_t len);
size_t bw_printable_length(const char *text, size_t len);
bool bw_parse_count(const char *text, u64 *count);
bool bw_parse_size(const char *text, u64 *bytes);
bool bw_parse_duration(const char *text, u64 *milliseconds);
bool bw_parse_rate(const char *text, double *rate);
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
