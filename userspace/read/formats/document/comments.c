// SPDX-License-Identifier: GPL-2.0-only
/*
 * libyaml drops comments, and it reads ahead of the events that it gives. So the comments are
 * found in the text on its way to libyaml, and wait in a queue until the events reach their line.
 * Then they are read as in a plain list.
 */
#include "read/formats/document/comments.h"
#include "read/formats/table/words.h"
#include "read/parser/phrase.h"
#include "read/parser/section.h"

/* In the queue, its text follows. A comment after an item has no text, and allows that item. */
struct comment {
	u64 line;
	size_t len;
};

static int end_line(struct bw_comments *comments)
{
	struct bw_span line = bw_span_trim((struct bw_span){ comments->line, comments->len });
	const char *hash = memchr(line.text, '#', line.len);
	struct comment comment = { ++comments->lines, hash == line.text ? line.len : 0 };

	comments->len = 0;
	if (!hash || (!comment.len && (!bw_is_one_of(hash[-1], " \t") ||
				       !bw_comment_allows(bw_span_from(line, hash - line.text)))))
		return 0;
	return bw_spool_append(&comments->queue, &comment, sizeof(comment)) ?:
	       bw_spool_append(&comments->queue, line.text, comment.len);
}

int bw_comments_scan(struct bw_comments *comments, struct bw_span part, char newline)
{
	if (!part.len)
		return end_line(comments);
	while (part.len) {
		size_t before = part.len;
		struct bw_span piece = bw_span_cut(&part, newline);
		size_t len = min(piece.len, sizeof(comments->line) - comments->len);

		memcpy(comments->line + comments->len, piece.text, len);
		comments->len += len;
		if (piece.len < before && end_line(comments))
			return -1;
	}
	return 0;
}

/* Reads the comments up to the given line, and changes reader->number. Returns 0 or -1. */
static int read_comments(struct bw_comments *comments, struct bw_reader *reader, u64 last_line)
{
	char text[BW_COMMENT_LINE_MAX];
	struct comment comment;

	while (comments->taken < comments->queue.size) {
		if (bw_spool_read(&comments->queue, comments->taken, &comment, sizeof(comment)))
			return -1;
		if (comment.line > last_line)
			break;
		comments->taken += sizeof(comment);
		if (!comment.len) {
			comments->allowed_line = comment.line;
			continue;
		}
		if (bw_spool_read(&comments->queue, comments->taken, text, comment.len))
			return -1;
		comments->taken += comment.len;
		reader->number = comment.line;
		bw_section_line(reader, (struct bw_span){ text, comment.len });
	}
	return 0;
}

void bw_comments_end_list(struct bw_reader *reader)
{
	reader->section = (struct bw_section){};
}

void bw_comments_apply(struct bw_comments *comments, struct bw_document *document)
{
	struct bw_node *node = &document->nodes[document->nr_nodes - 1];
	struct bw_reader *reader = document->reader;
	enum bw_section_verdict verdict;
	u64 line = reader->number;

	if (reader->member->options->ignore_headings)
		return;
	reader->failed |= read_comments(comments, reader, line);
	reader->number = line;
	/* A comment above a setting describes it. A key such as "blocklist" outranks a comment. */
	if (node->key_len &&
	    (node->type < BW_NODE_ARRAY || bw_heading_of(bw_node_key(document, node)).intent))
		bw_comments_end_list(reader);
	if (node->key_len || node->type != BW_NODE_STRING ||
	    bw_is_comment(bw_node_value(document, node)))
		return;
	verdict = bw_section_verdict(reader);
	if (verdict == BW_SECTION_ALLOWS || comments->allowed_line == line)
		node->comment_intent = BW_INTENT_ALLOW;
	else if (verdict == BW_SECTION_UNCLEAR)
		node->comment_intent = BW_INTENT_UNCLEAR;
}
