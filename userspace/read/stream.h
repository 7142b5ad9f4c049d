/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bytes of a FILE: a path, "-" or an http(s) URL, unpacked, and in UTF-8 if a byte-order mark
 * names another encoding. A FILE has one member, unless it is an archive. Every failure is
 * reported here, and gives NULL or -1.
 *
 *	stream = bw_stream_open(path);
 *	while (bw_stream_next(stream) > 0)
 *		while ((len = bw_stream_read(stream, buffer, sizeof(buffer))) > 0)
 *			...
 *	bw_stream_close(stream);
 */
#ifndef BLOOMWALL_READ_STREAM_H
#define BLOOMWALL_READ_STREAM_H

#include <sys/types.h>

#include "core/shim.h"

struct bw_stream;

struct bw_stream *bw_stream_open(const char *path);
void bw_stream_close(struct bw_stream *stream);

/* The same, with the label in place of the FILE in messages. */
struct bw_stream *bw_stream_open_as(const char *path, const char *label);

/* Moves to the first or the next member. Returns 1, or 0 if there is none. */
int bw_stream_next(struct bw_stream *stream);

/* For messages: the FILE without any password or query, and the member's name in an archive. */
const char *bw_stream_name(const struct bw_stream *stream);

/* Fills the buffer, unless the member ends first. */
ssize_t bw_stream_read(struct bw_stream *stream, void *buffer, size_t size);

/* Reads a packed member to its end, where its checksum is. Returns 0 or -1. */
int bw_stream_verify(struct bw_stream *stream);

/* The member's first bytes, before any are read: BW_STREAM_HEAD of them, or all that it has. */
#define BW_STREAM_HEAD (256 << 10)
const char *bw_stream_head(const struct bw_stream *stream, size_t *len);

#endif
