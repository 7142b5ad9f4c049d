/* SPDX-License-Identifier: GPL-2.0-only */
/* One list's content in a file: its sections cut into blocks, and then an INDEX block. */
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

/* A bw_records_fn for records that can be trusted, whose context is a writer. */
int bw_sections_write(void *writer, unsigned int section, const void *records, size_t len);
int bw_sections_finish(struct bw_sections_writer *writer);

/*
 * Passes on each block up to the next INDEX, once it is known to hold what the kernel would take.
 * each may be NULL. The reader ends up at the block after the INDEX.
 */
int bw_sections_read(struct bw_block_reader *reader, bw_records_fn *each, void *context);

/* Checks a block's records and their order, notes where each starts, and returns their number. */
int bw_sections_find_records(const char *name, const struct bw_block *block, u16 *starts);

/* Checks a FILTER block, and gives a view of the filter and the size of its bits. */
struct bw_approx *bw_sections_filter(const char *name, const struct bw_block *block,
				     bw_block_fetch *fetch, void *context, u64 *bytes);

#endif
