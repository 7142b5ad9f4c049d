/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream is a stack of layers, each reading from the one below. A UTF-16 file in a .tar.gz from
 * a server has four: download, gzip, tar and iconv. Every failure is reported where it happens.
 */
#ifndef BLOOMWALL_STREAM_LAYER_H
#define BLOOMWALL_STREAM_LAYER_H

#include <sys/types.h>

#include "entry/span.h"

#define BW_LAYER_CHUNK (64 << 10)
#define BW_INFILE_HEAD (256 << 10)	/* the most that can be looked at before reading */

struct bw_layer;

struct bw_layer_ops {
	/* Some bytes, 0 at the end, or -1. */
	ssize_t (*read)(struct bw_layer *layer, void *buffer, size_t size);
	/* Only in archives: moves to a member and sets member. Returns 1, 0 at the end, or -1. */
	int (*next)(struct bw_layer *layer);
	void (*release)(struct bw_layer *layer);
};

/* The first member of a layer's own structure. */
struct bw_layer {
	const struct bw_layer_ops *ops;
	struct bw_layer *below;
	const char *name;		/* for messages */
	const char *member;
	u64 given;			/* bytes so far, of all members */
	bool ended;

	char *ahead;			/* bytes that were looked at, and are still to be read */
	size_t ahead_at, ahead_len;
};

/* A zeroed structure of that size. Reports running out of memory. */
void *bw_layer_new(size_t size, const struct bw_layer_ops *ops, struct bw_layer *below);

/* Frees one layer, and returns the one below. */
struct bw_layer *bw_layer_pop(struct bw_layer *layer);

ssize_t bw_layer_read(struct bw_layer *layer, void *buffer, size_t size);

/* Before any read: the first bytes, up to BW_INFILE_HEAD of them. Returns 0 or -1. */
int bw_layer_peek(struct bw_layer *layer, size_t size, struct bw_span *head);

/* The kinds of layer. On failure, the one below is left as it is. */
struct bw_layer *bw_file_layer(const char *path, const char *name);
struct bw_layer *bw_gzip_layer(struct bw_layer *below);
struct bw_layer *bw_archive_layer(struct bw_layer *below, struct bw_span head);
struct bw_layer *bw_iconv_layer(struct bw_layer *below, struct bw_span head);

/* Whether that kind of layer is needed for what starts with these bytes. */
#define BW_MAGIC_MAX 512
bool bw_is_gzip(struct bw_span head);
const char *bw_archive_type(struct bw_span head);	/* such as "xz" or "zip", or NULL */
bool bw_needs_iconv(struct bw_span head);

static inline bool bw_has_magic(struct bw_span head, size_t at, const char *magic, size_t len)
{
	return head.len >= at + len && !memcmp(head.text + at, magic, len);
}

#endif
