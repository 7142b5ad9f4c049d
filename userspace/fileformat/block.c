// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <zlib.h>

#include "fileformat/block.h"

#define MAGIC "\211BWL\r\n\032\n"
#define MAGIC_SIZE 8

/* The format version that is written. Every earlier one is read too. */
static unsigned int newest_version(enum bw_file_kind kind)
{
	return kind == BW_FILE_SAVED ? 2 : 1;
}

static bool is_known_version(const u8 *header)
{
	unsigned int version = get_unaligned_le16(header + 8);

	return version && version <= newest_version(get_unaligned_le16(header + 10));
}

bool bw_is_stored(const void *head, size_t len)
{
	return len >= MAGIC_SIZE && !memcmp(head, MAGIC, MAGIC_SIZE);
}

bool bw_is_stored_file(const char *path)
{
	u8 head[MAGIC_SIZE];
	struct stat status;
	size_t len;
	FILE *file;

	/* Looking into a pipe would take the bytes from whoever reads it next. */
	if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	file = fopen(path, "re");
	if (!file)
		return false;
	len = fread(head, 1, sizeof(head), file);
	fclose(file);
	return bw_is_stored(head, len);
}

int bw_damaged(const char *name, u64 offset, const char *why)
{
	return bw_error("%s is damaged at byte %llu: %s; create or copy it again", name, offset, why);
}

static int refuse_kind(const char *name, enum bw_file_kind kind)
{
	if (kind == BW_FILE_SAVED)
		return bw_error("%s was not written by \"save\"; use \"bloomwall load\" for a list", name);
	return bw_error("%s is not a compiled list; use \"bloomwall restore\" for saved state", name);
}

int bw_header_parse(const char *name, const u8 *bytes, size_t len, enum bw_file_kind kind)
{
	if (memcmp(bytes, MAGIC, min_t(size_t, len, MAGIC_SIZE)))
		return refuse_kind(name, kind);
	if (len < BW_HEADER_SIZE)
		return bw_damaged(name, len, "it is truncated");
	if (get_unaligned_le32(bytes + 12) != crc32(0, bytes, 12))
		return bw_damaged(name, 0, "the header's checksum is wrong");
	if (!is_known_version(bytes))
		return bw_error("%s has format version %u, so it needs a newer bloomwall; upgrade the tool", name,
				get_unaligned_le16(bytes + 8));
	return get_unaligned_le16(bytes + 10) == kind ? 0 : refuse_kind(name, kind);
}

/* The offset counts, so that a valid block in the wrong place is caught too. */
static u32 head_checksum(const u8 *head, u64 offset)
{
	u8 place[8];

	put_unaligned_le64(offset, place);
	return crc32(crc32(0, place, sizeof(place)), head + 4, BW_BLOCK_HEAD - 4);
}

static u64 body_size(const u8 *head)
{
	return (u64)get_unaligned_le32(head + 8) + get_unaligned_le32(head + 12);
}

bool bw_header_is_foreign(const u8 *bytes, size_t len, enum bw_file_kind kind)
{
	return len >= BW_HEADER_SIZE && get_unaligned_le32(bytes + 12) == crc32(0, bytes, 12) &&
	       (!is_known_version(bytes) || get_unaligned_le16(bytes + 10) != kind);
}

bool bw_block_is_whole(const u8 *bytes, size_t len, u64 offset)
{
	u64 size = len < BW_BLOCK_HEAD ? 0 : body_size(bytes);

	return size <= BW_BLOCK_ROOM && !(size % 8) && len >= BW_BLOCK_HEAD + size &&
	       get_unaligned_le32(bytes) ==
	       crc32(head_checksum(bytes, offset), bytes + BW_BLOCK_HEAD, size);
}

int bw_block_parse(const char *name, const u8 *bytes, size_t len, u64 offset,
		   struct bw_block *block)
{
	u64 size = len < BW_BLOCK_HEAD ? 0 : body_size(bytes);

	if (size > BW_BLOCK_ROOM || size % 8)
		return bw_damaged(name, offset, "a block has an impossible length");
	if (len < BW_BLOCK_HEAD + size)
		return bw_damaged(name, offset + len, "it is truncated");
	*block = (struct bw_block){
		.offset = offset,
		.type = get_unaligned_le32(bytes + 4),
		.len = get_unaligned_le32(bytes + 8),
		.padding = get_unaligned_le32(bytes + 12),
		.payload = bytes + BW_BLOCK_HEAD,
	};
	if (!bw_block_is_whole(bytes, len, offset))
		return bw_damaged(name, offset, "a block's checksum is wrong");
	return 0;
}

int bw_blocks_create(struct bw_block_writer *writer, const char *path, enum bw_file_kind kind)
{
	u8 header[BW_HEADER_SIZE] = MAGIC;

	put_unaligned_le16(newest_version(kind), header + 8);
	put_unaligned_le16(kind, header + 10);
	put_unaligned_le32(crc32(0, header, 12), header + 12);
	*writer = (struct bw_block_writer){ .offset = sizeof(header) };
	/* Only root may read the kernel's lists, so the same goes for what is saved of them. */
	if (bw_atomic_open(&writer->file, path, kind == BW_FILE_SAVED ? 0600 : 0666))
		return -1;
	return bw_atomic_write(&writer->file, header, sizeof(header));
}

int bw_block_write(struct bw_block_writer *writer, u32 type, const void *payload, u32 len,
		   bool full)
{
	static u8 zeros[BW_BLOCK_ROOM];
	u32 padding = full ? BW_BLOCK_ROOM - len : -len % 8;
	u8 head[BW_BLOCK_HEAD];
	u32 checksum;

	put_unaligned_le32(type, head + 4);
	put_unaligned_le32(len, head + 8);
	put_unaligned_le32(padding, head + 12);
	checksum = crc32(head_checksum(head, writer->offset), payload, len);
	put_unaligned_le32(crc32(checksum, zeros, padding), head);
	writer->chain = crc32(writer->chain, head, 4);
	writer->offset += sizeof(head) + len + padding;
	return bw_atomic_write(&writer->file, head, sizeof(head)) ?:
	       bw_atomic_write(&writer->file, payload, len) ?:
	       bw_atomic_write(&writer->file, zeros, padding);
}

int bw_blocks_commit(struct bw_block_writer *writer)
{
	u8 chain[4];

	put_unaligned_le32(writer->chain, chain);
	return bw_block_write(writer, BW_BLOCK_END, chain, sizeof(chain), false) ?:
	       bw_atomic_commit(&writer->file);
}

struct bw_infile *bw_stored_open(const char *path)
{
	struct bw_infile *stream = bw_infile_open(path);
	int members = stream ? bw_infile_next(stream) : -1;

	if (members > 0)
		return stream;
	if (!members)
		bw_error("%s is empty; create or copy it again", path);
	if (stream)
		bw_infile_close(stream);
	return NULL;
}

static int read_block(struct bw_block_reader *reader, u64 offset)
{
	ssize_t head = bw_infile_read(reader->stream, reader->bytes, BW_BLOCK_HEAD), body = 0;

	if (head == BW_BLOCK_HEAD && body_size(reader->bytes) <= BW_BLOCK_ROOM)
		body = bw_infile_read(reader->stream, reader->bytes + head,
				      body_size(reader->bytes));
	if (head < 0 || body < 0)
		return -1;
	return bw_block_parse(reader->name, reader->bytes, head + body, offset, &reader->block);
}

int bw_blocks_start(struct bw_block_reader *reader, struct bw_infile *stream,
		    enum bw_file_kind kind)
{
	ssize_t len = bw_infile_read(stream, reader->bytes, BW_HEADER_SIZE);

	reader->stream = stream;
	reader->name = bw_infile_name(stream);
	reader->chain = 0;
	if (len < 0 || bw_header_parse(reader->name, reader->bytes, len, kind))
		return -1;
	return read_block(reader, BW_HEADER_SIZE);
}

int bw_blocks_next(struct bw_block_reader *reader)
{
	const struct bw_block *block = &reader->block;

	reader->chain = crc32(reader->chain, reader->bytes, 4);
	return read_block(reader, block->offset + BW_BLOCK_HEAD + block->len + block->padding);
}

int bw_blocks_finish(struct bw_block_reader *reader)
{
	const struct bw_block *end = &reader->block;
	ssize_t more;
	u8 byte;

	if (end->type != BW_BLOCK_END || end->len != 4 || end->padding != 4)
		return bw_damaged(reader->name, end->offset, "a block is out of place");
	if (get_unaligned_le32(end->payload) != reader->chain)
		return bw_damaged(reader->name, end->offset, "its blocks come from different files");
	more = bw_infile_read(reader->stream, &byte, 1);
	if (more > 0)
		return bw_damaged(reader->name, end->offset + BW_END_SIZE, "it has data after its END block");
	return more;
}
