// SPDX-License-Identifier: GPL-2.0-only
#include "stream/layer.h"
#include "util/util.h"

/*
 * Lists shrink 3 to 30 times, and zip bombs 1000 times or more. A ratio stops those early,
 * and still lets a real list be of any size.
 */
#define UNPACKED_FREE (128 << 20)
#define UNPACKED_RATIO 200

void *bw_layer_new(size_t size, const struct bw_layer_ops *ops, struct bw_layer *below)
{
	struct bw_layer *layer = calloc(1, size);
	char *ahead = malloc(BW_INFILE_HEAD);

	if (!layer || !ahead) {
		free(layer);
		free(ahead);
		bw_error("out of memory");
		return NULL;
	}
	layer->ops = ops;
	layer->below = below;
	layer->name = below ? below->name : NULL;
	layer->ahead = ahead;
	return layer;
}

struct bw_layer *bw_layer_pop(struct bw_layer *layer)
{
	struct bw_layer *below = layer->below;

	layer->ops->release(layer);
	free(layer->ahead);
	free(layer);
	return below;
}

static ssize_t read_fresh(struct bw_layer *layer, void *buffer, size_t size)
{
	const struct bw_layer *file = layer;
	ssize_t len = layer->ended ? 0 : layer->ops->read(layer, buffer, size);

	if (len <= 0) {
		layer->ended = !len;
		return len;
	}
	layer->given += len;
	while (file->below)
		file = file->below;
	if (layer->given > UNPACKED_FREE + UNPACKED_RATIO * file->given)
		return bw_error("%s: it unpacks to more than the limit, which is %d MiB plus %d times its size; if it really is a list, unpack it first",
				layer->name, UNPACKED_FREE >> 20, UNPACKED_RATIO);
	return len;
}

ssize_t bw_layer_read(struct bw_layer *layer, void *buffer, size_t size)
{
	if (layer->ahead_at == layer->ahead_len)
		return read_fresh(layer, buffer, size);
	size = min(size, layer->ahead_len - layer->ahead_at);
	memcpy(buffer, layer->ahead + layer->ahead_at, size);
	layer->ahead_at += size;
	return size;
}

int bw_layer_peek(struct bw_layer *layer, size_t size, struct bw_span *head)
{
	while (layer->ahead_len < size && !layer->ended) {
		ssize_t len = read_fresh(layer, layer->ahead + layer->ahead_len,
					 size - layer->ahead_len);

		if (len < 0)
			return -1;
		layer->ahead_len += len;
	}
	*head = (struct bw_span){ layer->ahead, layer->ahead_len };
	return 0;
}

const char *bw_archive_type(struct bw_span head)
{
	static const struct {
		const char *type, *magic;
		size_t at, len;
	} magics[] = {
		{ "xz", "\3757zXZ", 0, 6 },
		{ "zstd", "\x28\xb5\x2f\xfd", 0, 4 },
		{ "zstd", "\x50\x2a\x4d\x18", 0, 4 },
		{ "bzip2", "1AY&SY", 4, 6 },
		{ "bzip2", "\x17\x72\x45\x38\x50\x90", 4, 6 },
		{ "zip", "PK\3\4", 0, 4 },
		{ "tar", "ustar", 257, 6 },
		{ "tar", "ustar  ", 257, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (bw_has_magic(head, magics[i].at, magics[i].magic, magics[i].len))
			return magics[i].type;
	return NULL;
}
