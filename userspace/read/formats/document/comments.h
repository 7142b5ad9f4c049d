/* SPDX-License-Identifier: GPL-2.0-only */
/* The comments of a YAML text, which may say that items of a list are allowed. */
#ifndef BLOOMWALL_READ_FORMATS_DOCUMENT_COMMENTS_H
#define BLOOMWALL_READ_FORMATS_DOCUMENT_COMMENTS_H

#include "read/formats/document/document.h"

#define BW_COMMENT_LINE_MAX 512

/* All zeros is the start of a text. The owner releases the queue. */
struct bw_comments {
	struct bw_spool queue;		/* the comments that were found */
	u64 taken;			/* how many bytes of the queue were applied */
	u64 lines;
	size_t len;
	char line[BW_COMMENT_LINE_MAX];	/* the start of the line that is being scanned */
	u64 allowed_line;		/* it ends with a comment such as "# do not block" */
};

/* Finds the comments in the next part of the text. An empty part ends it. Returns 0 or -1. */
int bw_comments_scan(struct bw_comments *comments, struct bw_span part, char newline);

/* Applies the comments up to the current line to the newest node of the document. */
void bw_comments_apply(struct bw_comments *comments, struct bw_document *document);

/* A heading holds until the end of its list. */
void bw_comments_end_list(struct bw_reader *reader);

#endif
