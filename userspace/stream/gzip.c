// SPDX-License-Identifier: GPL-2.0-only
/* This uses zlib because libarchive does not check gzip's CRC, so it would miss corruption. */
#include <zlib.h>

#include "stream/layer.h"
#include "util/util.h"

#define GZIP_WINDOW (MAX_WBITS + 16)

struct gzip_layer {
	struct bw_layer layer;
	z_stream z;
	bool complete;		/* at the end of a part, which another may follow */
	u8 packed[BW_LAYER_CHUNK];
};

bool bw_is_gzip(struct bw_span head)
{
	return bw_has_magic(head, 0, "\x1f\x8b", 2);
}

static ssize_t gzip_read(struct bw_layer *layer, void *buffer, size_t size)
{
	struct gzip_layer *gzip = (struct gzip_layer *)layer;
	z_stream *z = &gzip->z;
	int err;

	z->next_out = buffer;
	z->avail_out = min_t(size_t, size, INT_MAX);
	while (z->next_out == buffer) {
		if (!z->avail_in) {
			ssize_t len = bw_layer_read(layer->below, gzip->packed, sizeof(gzip->packed));

			if (len < 0 || (!len && gzip->complete))
				return len;
			if (!len)
				return bw_error("%s: the gzip data is truncated; download or copy the file again", layer->name);
			z->next_in = gzip->packed;
			z->avail_in = len;
		}
		if (gzip->complete && !*z->next_in) {
			/* Padding, as tar leaves on a pipe. */
			z->next_in++;
			z->avail_in--;
			continue;
		}
		if (gzip->complete)
			inflateReset(z);
		err = inflate(z, Z_NO_FLUSH);
		if (err != Z_OK && err != Z_STREAM_END)
			return bw_error("%s: the gzip data is corrupt: %s; download or copy the file again", layer->name,
					z->msg ?: zError(err));
		gzip->complete = err == Z_STREAM_END;
	}
	return z->next_out - (u8 *)buffer;
}

static void gzip_release(struct bw_layer *layer)
{
	inflateEnd(&((struct gzip_layer *)layer)->z);
}

struct bw_layer *bw_gzip_layer(struct bw_layer *below)
{
	static const struct bw_layer_ops ops = { .read = gzip_read, .release = gzip_release };
	struct gzip_layer *gzip = bw_layer_new(sizeof(*gzip), &ops, below);

	if (gzip && inflateInit2(&gzip->z, GZIP_WINDOW) != Z_OK) {
		bw_layer_pop(&gzip->layer);
		bw_error("out of memory");
		return NULL;
	}
	return (struct bw_layer *)gzip;
}
