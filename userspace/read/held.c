// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lines that wait for the end of the text, such as a rule that a later $badfilter may cancel. They
 * wait in a spool, so memory grows only with the marks that the later lines leave.
 */
#include <search.h>

#include "cli/cli.h"
#include "read/reader.h"

#define MARK_MAX (BW_TEXT_MAX + 16)

struct held_line {
	const struct bw_format *format;
	u64 number;
	size_t len;
};

static int append(struct bw_spool *spool, const struct held_line *held, struct bw_span line)
{
	if (bw_spool_append(spool, held, sizeof(*held)))
		return -1;
	while (line.len) {
		size_t piece = min_t(size_t, line.len, BW_SPOOL_PIECE);

		if (bw_spool_append(spool, line.text, piece))
			return -1;
		line = bw_span_from(line, piece);
	}
	return 0;
}

enum bw_fault bw_hold(struct bw_reader *reader)
{
	struct held_line held = { reader->format, reader->number, reader->line.len };
	struct bw_member *member = reader->member;

	pthread_mutex_lock(&member->lock);
	if (append(&member->held, &held, reader->line))
		reader->failed = true;
	pthread_mutex_unlock(&member->lock);
	return BW_OK;
}

/* Reads the lines that lie whole in a part of the spool, and returns how many bytes they took. */
static size_t read_part(struct bw_reader *reader, struct bw_span part)
{
	struct held_line held;
	size_t at = 0;

	while (!reader->failed && part.len - at >= sizeof(held)) {
		memcpy(&held, part.text + at, sizeof(held));
		if (part.len - at - sizeof(held) < held.len)
			break;
		reader->number = held.number;
		reader->line = (struct bw_span){ part.text + at + sizeof(held), held.len };
		bw_read_as(reader, held.format, bw_span_trim(reader->line));
		at += sizeof(held) + held.len;
	}
	return at;
}

int bw_read_held(struct bw_reader *reader)
{
	const struct bw_spool *spool = &reader->member->held;
	char part[2 * BW_LINE_MAX];

	reader->again = true;
	for (u64 at = 0; at < spool->size && !reader->failed;) {
		size_t len = min_t(u64, sizeof(part), spool->size - at);

		if (bw_spool_read(spool, at, part, len))
			return -1;
		at += read_part(reader, (struct bw_span){ part, len });
	}
	return reader->failed ? -1 : 0;
}

static int compare_marks(const void *a, const void *b)
{
	return strcmp(a, b);
}

static void format_mark(const struct bw_entry *entry, unsigned int kind, char *to)
{
	sprintf(to + bw_format_entry(entry, to), " %x", kind);
}

void bw_mark(struct bw_reader *reader, const struct bw_entry *entry, unsigned int kind)
{
	struct bw_member *member = reader->member;
	char text[MARK_MAX], *mark, **found = NULL;

	format_mark(entry, kind, text);
	mark = strdup(text);
	pthread_mutex_lock(&member->lock);
	if (mark)
		found = tsearch(mark, &member->marks, compare_marks);
	if (!found || *found != mark)
		free(mark);
	pthread_mutex_unlock(&member->lock);
	if (!found)
		reader->failed = bw_error("out of memory");
}

bool bw_is_marked(struct bw_reader *reader, const struct bw_entry *entry, unsigned int kind)
{
	char text[MARK_MAX];

	if (!reader->member->marks)
		return false;
	format_mark(entry, kind, text);
	return tfind(text, &reader->member->marks, compare_marks);
}

void bw_held_release(struct bw_member *member)
{
	bw_spool_release(&member->held);
	tdestroy(member->marks, free);
}
