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

/* Whether these first bytes of a file are those of either kind. */
bool bw_is_stored(const void *head, size_t len);

/* Whether that is a regular file of either kind. It reports nothing. */
bool bw_is_stored_file(const char *path);

/* Reports that the file of that name is damaged, and returns -1. */
int bw_damaged(const char *name, u64 offset, const char *why);

/* These check untrusted bytes, of which there are len, and report what is wrong. */
int bw_header_parse(const char *name, const u8 *bytes, size_t len, enum bw_file_kind kind);
int bw_block_parse(const char *name, const u8 *bytes, size_t len, u64 offset,
		   struct bw_block *block);

/* Whether bytes start with a whole block that belongs at that offset. It reports nothing. */
bool bw_block_is_whole(const u8 *bytes, size_t len, u64 offset);

/* Whether bytes start with a whole header of another version or kind. It reports nothing. */
bool bw_header_is_foreign(const u8 *bytes, size_t len, enum bw_file_kind kind);

struct bw_block_writer {
	struct bw_atomic file;	/* abort this to give up */
	u64 offset;
	u32 chain;
};

int bw_blocks_create(struct bw_block_writer *writer, const char *path, enum bw_file_kind kind);

/* A block is padded to a multiple of 8 bytes, or with full to BW_BLOCK_ROOM. */
int bw_block_write(struct bw_block_writer *writer, u32 type, const void *payload, u32 len,
		   bool full);
int bw_blocks_commit(struct bw_block_writer *writer);

/* It is always at a block that has been verified. */
struct bw_block_reader {
	struct bw_block block;
	struct bw_infile *stream;
	const char *name;
	u32 chain;
	u8 bytes[BW_BLOCK_MAX] __aligned(8);
};

/* A stream that is at the first member of a FILE. */
struct bw_infile *bw_stored_open(const char *path);

/* Reads the header and the first block. */
int bw_blocks_start(struct bw_block_reader *reader, struct bw_infile *stream,
		    enum bw_file_kind kind);
int bw_blocks_next(struct bw_block_reader *reader);

/* Fails unless the reader is at the END block, and nothing follows it. */
int bw_blocks_finish(struct bw_block_reader *reader);

#endif
