// SPDX-License-Identifier: GPL-2.0-only
#include "extras/log/find.h"
#include "extras/log/log.h"
#include "stream/infile.h"
#include "util/memory.h"

#define BUFFER_SIZE (128 << 10)

struct log {
	const struct bw_log_reader *reader;

	/* The state of the current line, which may be read in several pieces. */
	struct bw_entry picked;
	bool has_picked;
	u64 fields;
	bool in_field;

	char padded[BW_FIND_MARGIN + BUFFER_SIZE + BW_FIND_MARGIN];
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* Narrows a piece of a line to its part of the wanted field. */
static void find_field(struct log *log, const char **text, const char **end)
{
	const char *at = *text;

	for (; at < *end && log->fields <= log->reader->field; at++) {
		log->fields += !log->in_field && !is_blank(*at);
		log->in_field = !is_blank(*at);
		if (log->fields < log->reader->field)
			*text = at + 1;
	}
	*end = log->fields > log->reader->field && at > *text ? at - 1 : at;
}

static void pick(struct log *log, const char *text, const char *end)
{
	if (log->reader->pick == BW_PICK_FIELD)
		find_field(log, &text, &end);
	while ((!log->has_picked || log->reader->pick == BW_PICK_LAST) &&
	       bw_find_address(&text, end, &log->picked))
		log->has_picked = true;
}

static int end_line(struct log *log)
{
	bool has_picked = log->has_picked;

	log->has_picked = false;
	log->fields = 0;
	log->in_field = false;
	return has_picked ? log->reader->take(log->reader->context, &log->picked) : 0;
}

static int scan(struct log *log, const char *text, const char *end)
{
	struct bw_entry address;
	const char *newline;

	if (log->reader->pick == BW_PICK_ALL) {
		while (bw_find_address(&text, end, &address)) {
			if (log->reader->take(log->reader->context, &address))
				return -1;
		}
		return 0;
	}
	for (; (newline = memchr(text, '\n', end - text)); text = newline + 1) {
		pick(log, text, newline);
		if (end_line(log))
			return -1;
	}
	pick(log, text, end);
	return 0;
}

/* How much of a full buffer can be scanned without splitting an address or the words around it. */
static size_t whole_part(const char *text)
{
	for (const char *boundary = "\n,; \t\""; *boundary; boundary++) {
		const char *last = memrchr(text, *boundary, BUFFER_SIZE);

		if (last)
			return last + 1 - text;
	}
	return BUFFER_SIZE;
}

static int read_member(struct log *log, struct bw_infile *stream)
{
	char *text = log->padded + BW_FIND_MARGIN;
	size_t len = 0, whole;

	for (;;) {
		ssize_t got = bw_infile_read(stream, text + len, BUFFER_SIZE - len);

		if (got < 0)
			return -1;
		len += got;
		if (len < BUFFER_SIZE)
			break;
		whole = whole_part(text);
		if (scan(log, text, text + whole))
			return -1;
		len -= whole;
		memmove(text, text + whole, len);
	}
	text[len] = '\n';
	return scan(log, text, text + len + 1);
}

/**
 * bw_log_read() - find the addresses in a log
 * @path: a file, "-" or a URL, as for a list; its lines may have any length
 * @reader: which addresses of each line to report, and the callback
 *
 * Return: 0, or -1 after reporting.
 */
int bw_log_read(const char *path, const struct bw_log_reader *reader)
{
	struct log *log = bw_memory_new(sizeof(*log));
	struct bw_infile *stream = log ? bw_infile_open(path) : NULL;
	int result = -1;

	if (stream) {
		log->reader = reader;
		while ((result = bw_infile_next(stream)) > 0 && !read_member(log, stream))
			;
		bw_infile_close(stream);
	}
	free(log);
	return result ? -1 : 0;
}
