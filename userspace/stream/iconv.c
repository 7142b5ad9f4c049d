// SPDX-License-Identifier: GPL-2.0-only
/* Converts text to UTF-8 from the encoding that its byte-order mark names. */
#include <iconv.h>

#include "stream/layer.h"
#include "util/util.h"

struct iconv_layer {
	struct bw_layer layer;
	const char *encoding;
	iconv_t converter;
	size_t raw_len, text_at, text_len;
	char raw[BW_LAYER_CHUNK], text[2 * BW_LAYER_CHUNK];
};

static const char *encoding_of(struct bw_span head)
{
	if (bw_has_magic(head, 0, "\xff\xfe\0\0", 4) || bw_has_magic(head, 0, "\0\0\xfe\xff", 4))
		return "UTF-32";
	if (bw_has_magic(head, 0, "\xff\xfe", 2) || bw_has_magic(head, 0, "\xfe\xff", 2))
		return "UTF-16";
	return NULL;
}

bool bw_needs_iconv(struct bw_span head)
{
	return encoding_of(head);
}

/* Returns 1, 0 at the end, or -1. A character that is split stays in raw for the next time. */
static int convert(struct iconv_layer *self)
{
	char *from = self->raw, *to = self->text;
	size_t room = sizeof(self->text);
	ssize_t len;

	len = bw_layer_read(self->layer.below, from + self->raw_len,
			    sizeof(self->raw) - self->raw_len);
	if (len < 0 || (!len && !self->raw_len))
		return len;
	self->raw_len += len;
	if (iconv(self->converter, &from, &self->raw_len, &to, &room) == (size_t)-1 &&
	    (errno != EINVAL || !len))
		return bw_error("%s: its byte-order mark says %s, but the text is truncated or has another encoding; save it as UTF-8",
				self->layer.name, self->encoding);
	memmove(self->raw, from, self->raw_len);
	self->text_at = 0;
	self->text_len = to - self->text;
	return 1;
}

static ssize_t iconv_read(struct bw_layer *layer, void *buffer, size_t size)
{
	struct iconv_layer *self = (struct iconv_layer *)layer;

	while (self->text_at == self->text_len) {
		int result = convert(self);

		if (result <= 0)
			return result;
	}
	size = min(size, self->text_len - self->text_at);
	memcpy(buffer, self->text + self->text_at, size);
	self->text_at += size;
	return size;
}

static void iconv_release(struct bw_layer *layer)
{
	iconv_close(((struct iconv_layer *)layer)->converter);
}

struct bw_layer *bw_iconv_layer(struct bw_layer *below, struct bw_span head)
{
	static const struct bw_layer_ops ops = { .read = iconv_read, .release = iconv_release };
	iconv_t converter = iconv_open("UTF-8", encoding_of(head));
	struct iconv_layer *self;

	if (converter == (iconv_t)-1) {
		bw_error("%s: cannot convert %s: %s; save the file as UTF-8", below->name, encoding_of(head),
			 strerror(errno));
		return NULL;
	}
	self = bw_layer_new(sizeof(*self), &ops, below);
	if (!self) {
		iconv_close(converter);
		return NULL;
	}
	self->encoding = encoding_of(head);
	self->converter = converter;
	return &self->layer;
}
