/* SPDX-License-Identifier: GPL-2.0-only */
/* One list's content in a file: its sections split into blocks, and then an INDEX block. */
#ifndef BLOOMWALL_FILEFORMAT_SECTIONS_H
#define BLOOMWALL_FILEFORMAT_SECTIONS_H

#include "core/set/approx.h"
#include "entry/records.h"
#include "fileformat/block.h"

/* For each section, the offset of its first block and how many it has, in 64 bits each. */
#define BW_INDEX_ROW 16
#define BW_INDEX_SIZE (BW_INDEX_ROW * __BLOOMWALL_SECTION_COUNT)

/* Starts zeroed but for blocks. */
struct bw_sections_writer {
	struct bw_block_writer *blocks;
	u8 index[BW_INDEX_SIZE];
	u32 section, len;
	u8 pending[BW_BLOCK_ROOM];
};

/**
 * bw_sections_write() - append records to a list, as a bw_records_fn
 * @writer: a struct bw_sections_writer
 * @section: the enum bloomwall_section that they are in
 * @records: whole records, which are not verified
 * @len: their length in bytes
 *
 * Return: 0, or -1 after reporting.
 */
int bw_sections_write(void *writer, unsigned int section, const void *records, size_t len);

/**
 * bw_sections_finish() - write the last block of a list, and its INDEX
 * @writer: the writer
 *
 * Return: 0, or -1 after reporting.
 */
int bw_sections_finish(struct bw_sections_writer *writer);

/**
 * bw_sections_read() - read the blocks of one list
 * @reader: the reader, which ends at the block after the INDEX
 * @each: gets the records, or is NULL
 * @context: its first argument
 *
 * Each block is passed on only if the kernel would accept its records.
 *
 * Return: 0, or -1 after an error or if @each does not return 0.
 */
int bw_sections_read(struct bw_block_reader *reader, bw_records_fn *each, void *context);

/* Checks a block's records and their order, notes where each starts, and returns their number. */
int bw_sections_find_records(const char *name, const struct bw_block *block, u16 *starts);

/* Checks a FILTER block, and gives a view of the filter and the size of its bits. */
struct bw_approx *bw_sections_filter(const char *name, const struct bw_block *block,
				     bw_block_fetch *fetch, void *context, u64 *bytes);

#endif
