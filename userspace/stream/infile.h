/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bytes of a FILE: a path, "-" or an http(s) URL, unpacked, and in UTF-8 if a byte-order mark
 * names another encoding. A FILE has one member, unless it is an archive. Every failure is
 * reported here, and gives NULL or -1.
 *
 *	stream = bw_infile_open(path);
 *	while (bw_infile_next(stream) > 0)
 *		while ((len = bw_infile_read(stream, buffer, sizeof(buffer))) > 0)
 *			...
 *	bw_infile_close(stream);
 */
#ifndef BLOOMWALL_STREAM_INFILE_H
#define BLOOMWALL_STREAM_INFILE_H

#include <sys/types.h>

#include "stream/layer.h"

struct bw_infile;

struct bw_infile *bw_infile_open(const char *path);
void bw_infile_close(struct bw_infile *stream);

/* The same, with the label in place of the FILE in messages. */
struct bw_infile *bw_infile_open_as(const char *path, const char *label);

/* Moves to the first or the next member. Returns 1, or 0 if there is none. */
int bw_infile_next(struct bw_infile *stream);

/* For messages: the FILE, or only the host of a URL, and the member's name in an archive. */
const char *bw_infile_name(const struct bw_infile *stream);

/* The member's path in the innermost archive, or NULL. */
const char *bw_infile_member(const struct bw_infile *stream);

/* Fills the buffer, unless the member ends first. */
ssize_t bw_infile_read(struct bw_infile *stream, void *buffer, size_t size);

/* Reads a packed member to its end, where its checksum is. Returns 0 or -1. */
int bw_infile_verify(struct bw_infile *stream);

/* The member's first bytes, before any are read: BW_INFILE_HEAD of them, or all that it has. */
const char *bw_infile_head(const struct bw_infile *stream, size_t *len);

#endif
