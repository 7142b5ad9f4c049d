// SPDX-License-Identifier: GPL-2.0-only
/* Saved state, read as `restore` and `restore --boot` read it. What they accept can be written again. */
#include "core/util/record.h"
#include "fuzz/file.h"
#include "state/salvage.h"
#include "state/store.h"

static void check_list(const struct bw_saved_list *list)
{
	static u8 payload[BW_BLOCK_ROOM], again[BW_BLOCK_ROOM];
	static struct bw_saved_list copy;
	u32 len = bw_saved_list_encode(list, payload);
	struct bw_entry entry;
	u64 deadline;

	memset(&copy, 0, sizeof(copy));
	assert(bw_saved_list_decode(&copy, &(struct bw_block){
		.type = BW_BLOCK_LIST_V2, .len = len, .payload = payload }));
	assert(bw_saved_list_encode(&copy, again) == len && !memcmp(payload, again, len));
	assert(!copy.unknown.required_tag == !list->unknown.required_tag);
	bw_unknown_fields_free(&copy.unknown);
	assert(!bw_validate_list_name(list->name));
	for (size_t at = 0; at < list->added_len;) {
		int size = bw_added_read(list->added + at, list->added_len - at, &entry, &deadline);

		assert(size > 0);
		at += size;
	}
}

/* sound is what the strict reader made of the file, or NULL if it refused it. */
static void check_salvage(const char *path, const struct bw_saved *sound)
{
	struct bw_saved saved = {};
	struct bw_losses losses;
	int error = bw_salvage(&saved, &losses, path);

	for (size_t i = 0; !error && i < saved.count; i++)
		check_list(saved.lists[i]);
	if (sound && !sound->holds_content) {
		assert(!error && !losses.lists && !memchr(losses.added, true, sizeof(losses.added)));
		assert(saved.count == sound->count);
		for (size_t i = 0; i < saved.count; i++)
			assert(saved.lists[i]->added_len == sound->lists[i]->added_len);
	}
	bw_saved_free(&saved);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct bw_block_reader reader;
	const char *path = as_sealed_file(data, size);
	struct bw_infile *stream = bw_stored_open(path);
	struct bw_saved saved = {};
	int error = !stream || bw_blocks_start(&reader, stream, BW_FILE_SAVED) ||
		    bw_saved_read(&saved, &reader);

	for (size_t i = 0; !error && i < saved.count; i++) {
		check_list(saved.lists[i]);
		if (saved.holds_content && saved.lists[i]->loaded_at)
			error = bw_sections_read(&reader, NULL, NULL);
	}
	error = error || bw_blocks_finish(&reader);
	check_salvage(path, !error && bw_is_stored(data, size) ? &saved : NULL);
	bw_saved_free(&saved);
	bw_infile_close(stream);
	return 0;
}
