// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>
#include <unistd.h>

#include "util/util.h"

#define QUIET_MS 500
#define REDRAW_MS 200
#define CLEAR_LINE "\r\033[K"

/* Under the lock of stderr. */
static u64 next_draw;
static bool drawn;

static void draw(const char *what, u64 done, u64 total)
{
	static const char bar[] = "########################";
	const int width = sizeof(bar) - 1;

	/* Short enough not to wrap, since only the last row could be cleared. */
	fputs(CLEAR_LINE, stderr);
	bw_put_escaped(stderr, what, strnlen(what, 40));
	if (total) {
		double part = (double)min(done, total) / total;

		fprintf(stderr, " [%-*.*s] %3d%%", width, (int)(part * width), bar,
			(int)(part * 100));
	} else {
		fprintf(stderr, " %s", bw_count_text(done).text);
	}
	drawn = true;
}

/**
 * bw_progress() - show a progress bar, if standard error is a terminal and the work is slow
 * @what: the label
 * @done: how much is done
 * @total: how much there is, or 0 if that is unknown
 */
void bw_progress(const char *what, u64 done, u64 total)
{
	struct timespec time;
	u64 now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	now = time.tv_sec * 1000ULL + time.tv_nsec / 1000000;
	flockfile(stderr);
	if (!next_draw)
		next_draw = now + QUIET_MS;
	if (now >= next_draw) {
		next_draw = now + REDRAW_MS;
		if (isatty(STDERR_FILENO))
			draw(what, done, total);
	}
	funlockfile(stderr);
}

/**
 * bw_progress_end() - remove the progress bar
 */
void bw_progress_end(void)
{
	flockfile(stderr);
	if (drawn)
		fputs(CLEAR_LINE, stderr);
	drawn = false;
	next_draw = 0;
	funlockfile(stderr);
}
