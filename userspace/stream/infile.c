// SPDX-License-Identifier: GPL-2.0-only
#include "stream/fetch.h"
#include "stream/infile.h"
#include "stream/layer.h"
#include "util/util.h"

/* A .tar.gz counts as two. */
#define NESTING_MAX 4

struct bw_infile {
	struct bw_layer *top;
	bool started;
	struct bw_span head;
	size_t file_len;	/* how much of the name is the FILE's */
	char name[1024];
};

struct bw_infile *bw_infile_open_as(const char *path, const char *label)
{
	struct bw_infile *stream = calloc(1, sizeof(*stream));
	char *url = !label && strstr(path, "://") ? bw_url_for_display(path) : NULL;

	if (stream) {
		label = label ?: url ?: strcmp(path, "-") ? path : "standard input";
		snprintf(stream->name, sizeof(stream->name), "%s", label);
		stream->file_len = strlen(stream->name);
		stream->top = bw_file_layer(path, stream->name);
	} else {
		bw_error("out of memory");
	}
	free(url);
	if (stream && stream->top)
		return stream;
	free(stream);
	return NULL;
}

struct bw_infile *bw_infile_open(const char *path)
{
	return bw_infile_open_as(path, NULL);
}

void bw_infile_close(struct bw_infile *stream)
{
	while (stream && stream->top)
		stream->top = bw_layer_pop(stream->top);
	free(stream);
}

/* Checksums come last, so what is left unread is still unchecked. */
static int drain(struct bw_layer *layer)
{
	char discarded[BW_LAYER_CHUNK];
	ssize_t len;

	do {
		len = bw_layer_read(layer, discarded, sizeof(discarded));
	} while (len > 0);
	return len;
}

int bw_infile_verify(struct bw_infile *stream)
{
	return stream->top->below ? drain(stream->top) : 0;
}

/* A licence or README contains its publisher's address, which nobody means to block. */
static bool is_packaging(const char *member)
{
	struct bw_span name = bw_string_span(basename(member));

	return bw_span_starts(name, "._") || bw_span_is(name, ".ds_store") ||
	       bw_span_among(bw_span_cut(&name, '.'),
			     "readme license licence copying copyright changelog");
}

/* Moves to the next member of the innermost archive that has one. */
static int advance(struct bw_infile *stream)
{
	while (stream->top) {
		struct bw_layer *top = stream->top;
		int result;

		if (drain(top))
			return -1;
		stream->name[stream->file_len] = '\0';
		result = top->ops->next ? top->ops->next(top) : 0;
		if (result < 0)
			return -1;
		if (!result) {
			stream->top = bw_layer_pop(top);
			continue;
		}
		top->ended = false;
		top->ahead_at = 0;
		top->ahead_len = 0;
		snprintf(stream->name + stream->file_len, sizeof(stream->name) - stream->file_len,
			 "(%s)", top->member);
		if (!is_packaging(top->member))
			return 1;
		bw_notice("%s: not read, because its name says that it is not a list", stream->name);
	}
	return 0;
}

static int push(struct bw_infile *stream, struct bw_layer *layer)
{
	if (!layer)
		return -1;
	stream->top = layer;
	return 0;
}

static int push_unpacker(struct bw_infile *stream, struct bw_span head)
{
	struct bw_layer *top = stream->top;
	unsigned int depth = 0;

	for (const struct bw_layer *layer = top; layer->below; layer = layer->below)
		depth++;
	if (depth == NESTING_MAX)
		return bw_error("%s: archives are nested more than %d deep, which is the limit; unpack it first",
				stream->name, NESTING_MAX);
	if (push(stream, bw_is_gzip(head) ? bw_gzip_layer(top) : bw_archive_layer(top, head)))
		return -1;
	if (!stream->top->ops->next)
		return 1;
	stream->top->ended = true;
	return advance(stream);
}

int bw_infile_next(struct bw_infile *stream)
{
	int result = stream->started ? advance(stream) : 1;
	struct bw_span head;

	stream->started = true;
	for (; result > 0; result = push_unpacker(stream, head)) {
		if (bw_layer_peek(stream->top, BW_MAGIC_MAX, &head))
			return -1;
		if (bw_is_gzip(head) || bw_archive_type(head))
			continue;
		if (bw_needs_iconv(head) && push(stream, bw_iconv_layer(stream->top, head)))
			return -1;
		return bw_layer_peek(stream->top, BW_INFILE_HEAD, &stream->head) ?: 1;
	}
	return result;
}

const char *bw_infile_name(const struct bw_infile *stream)
{
	return stream->name;
}

const char *bw_infile_member(const struct bw_infile *stream)
{
	for (const struct bw_layer *layer = stream->top; layer; layer = layer->below)
		if (layer->member)
			return layer->member;
	return NULL;
}

const char *bw_infile_head(const struct bw_infile *stream, size_t *len)
{
	*len = stream->head.len;
	return stream->head.text;
}

ssize_t bw_infile_read(struct bw_infile *stream, void *buffer, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t len = bw_layer_read(stream->top, buffer + done, size - done);

		if (len < 0)
			return -1;
		if (!len)
			break;
		done += len;
	}
	return done;
}
