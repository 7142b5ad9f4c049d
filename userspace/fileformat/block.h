/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What compiled and saved files have in common: a header, checksummed blocks, and an END block.
 * docs/files.md gives every byte.
 */
#ifndef BLOOMWALL_FILEFORMAT_BLOCK_H
#define BLOOMWALL_FILEFORMAT_BLOCK_H

#include "stream/infile.h"
#include "util/atomic.h"

#define BW_HEADER_SIZE 16
#define BW_BLOCK_HEAD 16
#define BW_BLOCK_ROOM 65536
#define BW_BLOCK_MAX (BW_BLOCK_HEAD + BW_BLOCK_ROOM)
#define BW_END_SIZE (BW_BLOCK_HEAD + 8)

enum bw_file_kind {
	BW_FILE_COMPILED = 1,
	BW_FILE_SAVED,
};

/* Lower numbers are those of enum bloomwall_section. */
enum bw_block_type {
	BW_BLOCK_INDEX = 256,
	BW_BLOCK_END,
	BW_BLOCK_STATE,
	BW_BLOCK_LIST,
	BW_BLOCK_ADDED,
};

struct bw_block {
	u64 offset;
	u32 type, len, padding;
	const u8 *payload;
};

/**
 * bw_is_stored() - recognise a compiled list or saved state
 * @head: the first bytes of a file
 * @len: their number
 *
 * Return: whether it is one of the two.
 */
bool bw_is_stored(const void *head, size_t len);

/**
 * bw_is_stored_file() - recognise a compiled list or saved state by its path
 * @path: the path
 *
 * Return: whether it is a regular file of one of the two kinds. Nothing is reported.
 */
bool bw_is_stored_file(const char *path);

/**
 * bw_damaged() - report that a file is damaged
 * @name: the file's name, for messages
 * @offset: where the damage is
 * @why: what is wrong
 *
 * Return: -1.
 */
int bw_damaged(const char *name, u64 offset, const char *why);

/**
 * bw_header_parse() - verify the header of a file
 * @name: the file's name, for messages
 * @bytes: its first bytes, which are not trusted
 * @len: their number
 * @kind: the kind of file that is expected
 *
 * Return: 0, or -1 after reporting.
 */
int bw_header_parse(const char *name, const u8 *bytes, size_t len, enum bw_file_kind kind);

/**
 * bw_block_parse() - verify one block
 * @name: the file's name, for messages
 * @bytes: bytes that start with the block, and are not trusted
 * @len: their number
 * @offset: their position in the file
 * @block: receives the block
 *
 * Return: 0, or -1 after reporting.
 */
int bw_block_parse(const char *name, const u8 *bytes, size_t len, u64 offset,
		   struct bw_block *block);

/**
 * bw_block_is_whole() - test for a complete, valid block, without a message
 * @bytes: bytes that may start with a block
 * @len: their number
 * @offset: their position in the file
 *
 * Return: whether there is such a block, and it belongs at @offset.
 */
bool bw_block_is_whole(const u8 *bytes, size_t len, u64 offset);

/**
 * bw_header_is_foreign() - test for a valid header that this release cannot use
 * @bytes: the first bytes of a file
 * @len: their number
 * @kind: the kind of file that is expected
 *
 * Return: whether the header is of another version or kind. Nothing is reported.
 */
bool bw_header_is_foreign(const u8 *bytes, size_t len, enum bw_file_kind kind);

struct bw_block_writer {
	struct bw_atomic file;	/* abort this to give up */
	u64 offset;
	u32 chain;
};

/**
 * bw_blocks_create() - start a new file, and write its header
 * @writer: the writer
 * @path: where bw_blocks_commit() puts the file
 * @kind: the kind of file
 *
 * Return: 0, or -1 after reporting.
 */
int bw_blocks_create(struct bw_block_writer *writer, const char *path, enum bw_file_kind kind);

/**
 * bw_block_write() - append one block
 * @writer: the writer
 * @type: an enum bw_block_type or enum bloomwall_section
 * @payload: the content
 * @len: its length, at most %BW_BLOCK_ROOM
 * @full: whether to pad it to %BW_BLOCK_ROOM, and not only to a multiple of 8 bytes
 *
 * Return: 0, or -1 after reporting.
 */
int bw_block_write(struct bw_block_writer *writer, u32 type, const void *payload, u32 len,
		   bool full);

/**
 * bw_blocks_commit() - write the END block, and replace the old file atomically
 * @writer: the writer
 *
 * Return: 0, or -1 after reporting.
 */
int bw_blocks_commit(struct bw_block_writer *writer);

/* It is always at a block that has been verified. */
struct bw_block_reader {
	struct bw_block block;
	struct bw_infile *stream;
	const char *name;
	u32 chain;
	u8 bytes[BW_BLOCK_MAX] __aligned(8);
};

/**
 * bw_stored_open() - open a FILE, and move to its first member
 * @path: the FILE
 *
 * Return: the stream, or NULL after reporting.
 */
struct bw_infile *bw_stored_open(const char *path);

/**
 * bw_blocks_start() - read the header and the first block
 * @reader: the reader
 * @stream: a stream at the start of a member
 * @kind: the kind of file that is expected
 *
 * Return: 0, or -1 after reporting.
 */
int bw_blocks_start(struct bw_block_reader *reader, struct bw_infile *stream,
		    enum bw_file_kind kind);

/**
 * bw_blocks_next() - read and verify the next block
 * @reader: the reader
 *
 * Return: 0, or -1 after reporting.
 */
int bw_blocks_next(struct bw_block_reader *reader);

/**
 * bw_blocks_finish() - check that the reader is at the END block, and that nothing follows
 * @reader: the reader
 *
 * Return: 0, or -1 after reporting.
 */
int bw_blocks_finish(struct bw_block_reader *reader);

#endif
