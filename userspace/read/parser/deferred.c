// SPDX-License-Identifier: GPL-2.0-only
/*
 * Lines that wait for the end of the text, such as a zone that later lines may fill with data. They
 * wait in a spool, so memory grows only with the marks that the later lines leave.
 */
#include "read/parser/holes.h"
#include "read/parser/marks.h"
#include "read/parser/rules.h"
#include "util/util.h"

struct deferred_line {
	const struct bw_format *format;
	u64 number;
	size_t len;
};

static int append(struct bw_spool *spool, const struct deferred_line *deferred, struct bw_span line)
{
	if (bw_spool_append(spool, deferred, sizeof(*deferred)))
		return -1;
	while (line.len) {
		size_t piece = min_t(size_t, line.len, BW_SPOOL_PIECE);

		if (bw_spool_append(spool, line.text, piece))
			return -1;
		line = bw_span_from(line, piece);
	}
	return 0;
}

enum bw_parse_error bw_defer(struct bw_reader *reader)
{
	struct deferred_line deferred = { reader->format, reader->number, reader->line.len };
	struct bw_member *member = reader->member;

	pthread_mutex_lock(&member->lock);
	if (append(&member->deferred, &deferred, reader->line))
		reader->failed = true;
	pthread_mutex_unlock(&member->lock);
	return BW_OK;
}

/* Reads the lines that lie whole in a part of the spool, and returns how many bytes they took. */
static size_t read_part(struct bw_reader *reader, struct bw_span part)
{
	struct deferred_line deferred;
	size_t at = 0;

	while (!reader->failed && part.len - at >= sizeof(deferred)) {
		memcpy(&deferred, part.text + at, sizeof(deferred));
		if (part.len - at - sizeof(deferred) < deferred.len)
			break;
		reader->number = deferred.number;
		reader->line = (struct bw_span){ part.text + at + sizeof(deferred), deferred.len };
		bw_read_as(reader, deferred.format, bw_span_trim(reader->line));
		at += sizeof(deferred) + deferred.len;
	}
	return at;
}

int bw_read_deferred(struct bw_reader *reader)
{
	const struct bw_spool *spool = &reader->member->deferred;
	struct bw_read_options options = *reader->member->options;
	char part[2 * BW_LINE_MAX];

	reader->again = true;
	for (u64 at = 0; at < spool->size && !reader->failed;) {
		size_t len = min_t(u64, sizeof(part), spool->size - at);

		if (bw_spool_read(spool, at, part, len))
			return -1;
		at += read_part(reader, (struct bw_span){ part, len });
	}
	if (reader->failed || bw_holes_finish(reader))
		return -1;
	if (options.rules || !reader->member->rules)
		return 0;
	options.rules = reader->member->rules;
	return bw_rules_finish(&options, reader->sink, &reader->summary);
}

void bw_deferred_release(struct bw_member *member)
{
	bw_spool_release(&member->deferred);
	bw_marks_free(member->marks);
	bw_holes_free(member->holes);
	if (member->rules != member->options->rules)
		bw_rules_free(member->rules);
}
