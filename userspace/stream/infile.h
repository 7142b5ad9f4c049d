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

/**
 * bw_infile_open() - open a FILE
 * @path: a path, "-" for standard input, or an http(s) URL
 *
 * Return: the stream, or NULL after reporting.
 */
struct bw_infile *bw_infile_open(const char *path);

/**
 * bw_infile_close() - close a stream and free it
 * @stream: the stream
 */
void bw_infile_close(struct bw_infile *stream);

/**
 * bw_infile_open_as() - open a FILE that has another name in messages
 * @path: as for bw_infile_open()
 * @label: the name to show, or NULL
 *
 * Return: the stream, or NULL after reporting.
 */
struct bw_infile *bw_infile_open_as(const char *path, const char *label);

/**
 * bw_infile_next() - move to the first or the next member
 * @stream: the stream
 *
 * Return: 1, 0 if there are no more members, or -1 after reporting.
 */
int bw_infile_next(struct bw_infile *stream);

/**
 * bw_infile_name() - get the name to show in messages
 * @stream: the stream
 *
 * Return: the FILE, or only the host of a URL, followed by the member's name in an archive.
 */
const char *bw_infile_name(const struct bw_infile *stream);

/**
 * bw_infile_member() - get the path of the current member
 * @stream: the stream
 *
 * Return: its path in the innermost archive, or NULL if the FILE is not an archive.
 */
const char *bw_infile_member(const struct bw_infile *stream);

/**
 * bw_infile_read() - read from the current member
 * @stream: the stream
 * @buffer: receives the bytes
 * @size: how many to read
 *
 * Return: @size, or less at the end of the member, or -1 after reporting.
 */
ssize_t bw_infile_read(struct bw_infile *stream, void *buffer, size_t size);

/**
 * bw_infile_verify() - read a compressed member to its end, to verify its checksum
 * @stream: the stream
 *
 * Return: 0, or -1 after reporting.
 */
int bw_infile_verify(struct bw_infile *stream);

/**
 * bw_infile_head() - look at the start of the current member, before reading from it
 * @stream: the stream
 * @len: receives %BW_INFILE_HEAD, or the length of the member if that is less
 *
 * Return: the bytes.
 */
const char *bw_infile_head(const struct bw_infile *stream, size_t *len);

#endif
