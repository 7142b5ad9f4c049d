// SPDX-License-Identifier: GPL-2.0-only
/* Saved state, read as `restore` reads it. What it accepts can be written and read again. */
#include "core/record.h"
#include "fuzz/file.h"
#include "store/place.h"

static void check_list(const struct bw_saved_list *list)
{
	static u8 payload[BW_BLOCK_ROOM], again[BW_BLOCK_ROOM];
	static struct bw_saved_list copy;
	u32 len = bw_saved_list_encode(list, payload);
	struct bw_entry entry;
	u64 deadline;

	memset(&copy, 0, sizeof(copy));
	assert(bw_saved_list_decode(&copy, payload, len));
	assert(bw_saved_list_encode(&copy, again) == len && !memcmp(payload, again, len));
	assert(!bw_validate_list_name(list->name));
	for (size_t at = 0; at < list->added_len;) {
		int size = bw_added_read(list->added + at, list->added_len - at, &entry, &deadline);

		assert(size > 0);
		at += size;
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct bw_block_reader reader;
	struct bw_infile *stream = bw_stored_open(as_sealed_file(data, size));
	struct bw_saved saved = {};
	int error = !stream || bw_blocks_start(&reader, stream, BW_FILE_SAVED) ||
		    bw_saved_read(&saved, &reader);

	for (size_t i = 0; !error && i < saved.count; i++) {
		check_list(saved.lists[i]);
		if (saved.holds_content && saved.lists[i]->loaded_at)
			error = bw_sections_read(&reader, NULL, NULL);
	}
	if (!error)
		bw_blocks_finish(&reader);
	bw_saved_free(&saved);
	bw_infile_close(stream);
	return 0;
}
