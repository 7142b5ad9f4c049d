// SPDX-License-Identifier: GPL-2.0-only
/* Unpacking with libarchive. It gets one layer at a time, with only that format enabled. */
#include <archive.h>
#include <archive_entry.h>

#include "stream/layer.h"
#include "util/util.h"

static const struct kind {
	const char *name;
	int (*support)(struct archive *archive);
	bool has_members;
} kinds[] = {
	{ "xz", archive_read_support_filter_xz, false },
	{ "zstd", archive_read_support_filter_zstd, false },
	{ "bzip2", archive_read_support_filter_bzip2, false },
	{ "zip", archive_read_support_format_zip_streamable, true },
	{ "tar", archive_read_support_format_tar, true },
};

struct archive_layer {
	struct bw_layer layer;
	const struct kind *kind;
	struct archive *archive;
	bool failed_below;
	u8 packed[BW_LAYER_CHUNK];
};

static int fail(struct archive_layer *self)
{
	if (self->failed_below)
		return -1;
	return bw_error("%s: the %s data is truncated or corrupt: %s; download or copy the file again", self->layer.name,
			self->kind->name, archive_error_string(self->archive) ?: "it ends too soon");
}

static la_ssize_t supply(struct archive *archive, void *context, const void **bytes)
{
	struct archive_layer *self = context;
	ssize_t len = bw_layer_read(self->layer.below, self->packed, sizeof(self->packed));

	if (len < 0) {
		self->failed_below = true;
		archive_set_error(archive, EIO, "no input");
	}
	*bytes = self->packed;
	return len;
}

static ssize_t unpack(struct bw_layer *layer, void *buffer, size_t size)
{
	struct archive_layer *self = (struct archive_layer *)layer;
	ssize_t len = archive_read_data(self->archive, buffer, size);

	return len < 0 || self->failed_below ? fail(self) : len;
}

static int next_member(struct bw_layer *layer)
{
	struct archive_layer *self = (struct archive_layer *)layer;
	struct archive_entry *entry;

	do {
		int result = archive_read_next_header(self->archive, &entry);

		if (result == ARCHIVE_EOF && !self->failed_below)
			return 0;
		/* A warning is about a name that this locale cannot show. */
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return fail(self);
	} while (archive_entry_filetype(entry) != AE_IFREG);
	if (archive_entry_is_encrypted(entry))
		return bw_error("%s: the archive is encrypted; unpack it first", layer->name);
	layer->member = archive_entry_pathname(entry) ?: "?";
	return 1;
}

static void release(struct bw_layer *layer)
{
	archive_read_free(((struct archive_layer *)layer)->archive);
}

static int start(struct archive_layer *self)
{
	int members;

	self->archive = archive_read_new();
	if (!self->archive)
		return bw_error("out of memory");
	self->kind->support(self->archive);
	if (!self->kind->has_members) {
		archive_read_support_format_raw(self->archive);
		archive_read_support_format_empty(self->archive);
	}
	if (archive_read_open(self->archive, self, NULL, supply, NULL))
		return fail(self);
	if (self->kind->has_members)
		return 0;
	/* The count includes the input. Fewer means a broken header, and more would hide a bomb. */
	if (archive_filter_count(self->archive) < 2)
		return fail(self);
	if (archive_filter_count(self->archive) > 2)
		return bw_error("%s: it is compressed with %s more than once; unpack it first",
				self->layer.name, self->kind->name);
	members = next_member(&self->layer);
	self->layer.member = NULL;
	self->layer.ended = !members;
	return min(members, 0);
}

struct bw_layer *bw_archive_layer(struct bw_layer *below, struct bw_span head)
{
	static const struct bw_layer_ops single = { .read = unpack, .release = release };
	static const struct bw_layer_ops many = { unpack, next_member, release };
	const struct kind *kind = kinds;
	struct archive_layer *self;

	while (strcmp(kind->name, bw_archive_type(head)))
		kind++;
	self = bw_layer_new(sizeof(*self), kind->has_members ? &many : &single, below);
	if (!self)
		return NULL;
	self->kind = kind;
	if (!start(self))
		return &self->layer;
	bw_layer_pop(&self->layer);
	return NULL;
}
