// SPDX-License-Identifier: GPL-2.0-only
#include "fileformat/compiled.h"

int bw_compiled_read(struct bw_infile *stream, bw_records_fn *each, void *context)
{
	struct bw_block_reader reader;

	return bw_blocks_start(&reader, stream, BW_FILE_COMPILED) ?:
	       bw_sections_read(&reader, each, context) ?: bw_blocks_finish(&reader);
}

int bw_compiled_read_file(const char *path, bw_records_fn *each, void *context)
{
	struct bw_infile *stream = bw_stored_open(path);
	int result;

	if (!stream)
		return -1;
	result = bw_compiled_read(stream, each, context);
	bw_infile_close(stream);
	return result;
}
