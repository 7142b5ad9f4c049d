// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "core/record.h"
#include "store/boot.h"
#include "store/compiled.h"
#include "store/place.h"
#include "store/state.h"

/* A result: a list was loaded again while it was being saved. */
#define OVERTAKEN 1
#define ATTEMPTS 10

struct save {
	struct bw_kernel *kernel;
	struct bw_place place;
	struct bw_saved fresh;
	size_t in_kernel;		/* any further lists of fresh are kept from the old state */
	struct bw_place_reader old;
	bool old_is_sound;
};

static u64 deadline_after(u64 milliseconds)
{
	u64 deadline;

	if (!milliseconds)
		return 0;
	return __builtin_add_overflow(bw_now_ms(), milliseconds, &deadline) ? U64_MAX : deadline;
}

static int take_added(void *list, const struct bw_entry *entry, u64 milliseconds)
{
	u8 record[BW_ADDED_HEAD + BW_RECORD_MAX];

	return bw_saved_append(list, record,
			       bw_added_write(entry, deadline_after(milliseconds), record));
}

static int describe_list(struct bw_saved *fresh, const struct bw_list *list)
{
	struct bw_saved_list *saved = bw_saved_new_list(fresh);

	if (!saved)
		return -1;
	strcpy(saved->name, list->name);
	saved->settings = list->settings;
	saved->settings.pause = deadline_after(list->settings.pause);
	saved->loaded_at = list->loaded_at;
	saved->content_id = list->loaded_at ? list->content_id : 0;
	return 0;
}

static int describe_kernel(struct save *save)
{
	struct bw_saved *fresh = &save->fresh;
	struct bw_lists lists;
	int result = 0;

	bw_saved_free(fresh);
	fresh->saved_at = bw_now_ms();
	fresh->holds_content = !save->place.is_directory;
	if (bw_lists_get(save->kernel, NULL, &lists))
		return -1;
	for (size_t i = 0; !result && i < lists.count; i++)
		result = describe_list(fresh, &lists.items[i]);
	bw_lists_free(&lists);
	for (size_t i = 0; !result && i < fresh->count; i++)
		result = bw_dump_added(save->kernel, fresh->lists[i]->name, take_added,
				       fresh->lists[i]);
	save->in_kernel = fresh->count;
	return result;
}

static int keep_unrestored(struct save *save)
{
	for (size_t i = 0; i < save->old.saved.count; i++) {
		const struct bw_saved_list *old = save->old.saved.lists[i];
		struct bw_saved_list *kept;

		if (bw_saved_find(&save->fresh, old->name))
			continue;
		kept = bw_saved_new_list(&save->fresh);
		if (!kept)
			return -1;
		*kept = *old;
		kept->added = NULL;
		kept->added_len = 0;
		kept->added_room = 0;
		if (old->added_len && bw_saved_append(kept, old->added, old->added_len))
			return -1;
	}
	return 0;
}

static int dump_content(struct save *save, const struct bw_saved_list *list,
			struct bw_block_writer *blocks)
{
	struct bw_sections_writer sections = { .blocks = blocks };
	u64 content_id;

	if (bw_dump_loaded(save->kernel, list->name, &content_id, bw_sections_write, &sections))
		return -1;
	return content_id == list->content_id ? bw_sections_finish(&sections) : OVERTAKEN;
}

/* A file that is there is verified, or its damage would outlast every save. */
static int save_content_file(struct save *save, const struct bw_saved_list *list)
{
	struct bw_path path = bw_place_content(&save->place, list);
	struct bw_block_writer blocks;
	int result;

	if (!access(path.text, F_OK)) {
		if (!bw_compiled_read_file(path.text, NULL, NULL))
			return 0;
		bw_notice("writing %s afresh", path.text);
	}
	result = bw_blocks_create(&blocks, path.text, BW_FILE_COMPILED) ?:
		 dump_content(save, list, &blocks) ?: bw_blocks_commit(&blocks);
	bw_atomic_abort(&blocks.file);
	return result;
}

static int write_state(struct save *save)
{
	const struct bw_saved *fresh = &save->fresh;
	struct bw_block_writer blocks;
	int result = bw_blocks_create(&blocks, save->place.state, BW_FILE_SAVED) ?:
		     bw_saved_write(fresh, &blocks);

	for (size_t i = 0; !result && fresh->holds_content && i < fresh->count; i++) {
		if (fresh->lists[i]->loaded_at)
			result = dump_content(save, fresh->lists[i], &blocks);
	}
	if (result == OVERTAKEN && !blocks.file.target)
		result = bw_error("a list was loaded again while it was being saved; try again");
	result = result ?: bw_blocks_commit(&blocks);
	bw_atomic_abort(&blocks.file);
	return result;
}

static int write_changes(struct save *save)
{
	const struct bw_saved *fresh = &save->fresh;
	int result = 0;

	for (size_t i = 0; !result && !fresh->holds_content && i < save->in_kernel; i++) {
		if (fresh->lists[i]->loaded_at)
			result = save_content_file(save, fresh->lists[i]);
	}
	if (result || (save->old_is_sound && bw_saved_equal(fresh, &save->old.saved)))
		return result;
	return write_state(save);
}

static int save_lists(struct save *save, bool keep_old_lists)
{
	int result = OVERTAKEN;

	for (int i = 0; result == OVERTAKEN && i < ATTEMPTS; i++)
		result = describe_kernel(save) ?: (keep_old_lists ? keep_unrestored(save) : 0) ?:
			 write_changes(save);
	if (result == OVERTAKEN)
		result = bw_error("lists keep being loaded while they are saved; try again later");
	bw_place_tidy(&save->place);
	return result;
}

static bool would_lose(const struct save *save)
{
	for (size_t i = 0; i < save->fresh.count; i++) {
		const struct bw_saved_list *list = save->fresh.lists[i];
		const struct bw_saved_list *old = bw_saved_find(&save->old.saved, list->name);

		if (old && !bw_saved_list_keeps(list, old, save->fresh.saved_at))
			return true;
	}
	return false;
}

static const char *reason_not_to_save(const struct save *save, enum bw_descent descent)
{
	if (descent == BW_IN_STEP || access(save->place.state, F_OK))
		return NULL;
	if (descent == BW_RESTORE_FAILED)
		return "the last restore failed";
	if (bw_switched_off())
		return "bloomwall.off kept the saved lists from being restored";
	if (!save->old_is_sound || save->old.saved.holds_content || would_lose(save))
		return "the saved lists were never restored";
	return NULL;
}

static int save_to_default(struct save *save, bool automatic)
{
	enum bw_descent descent = automatic ? bw_descent_get() : BW_IN_STEP;
	const char *reason;

	if (descent != BW_IN_STEP && describe_kernel(save))
		return -1;
	reason = reason_not_to_save(save, descent);
	if (reason) {
		bw_notice("not saving, because %s; \"bloomwall restore\" brings them back, and \"bloomwall save\" replaces them",
			  reason);
		return 0;
	}
	if (save_lists(save, descent != BW_IN_STEP))
		return -1;
	if (save->fresh.count > save->in_kernel)
		bw_notice("keeping saved lists that were never restored, such as %s; \"bloomwall restore\" brings them back, and \"bloomwall save\" drops them",
			  save->fresh.lists[save->in_kernel]->name);
	else
		bw_descent_set(BW_IN_STEP);
	return 0;
}

static int run(const char *path, bool automatic)
{
	struct save save = { .kernel = bw_kernel_open() };
	int result;

	if (!save.kernel)
		return -1;
	result = bw_place_open(&save.place, path, true);
	if (!result) {
		save.old_is_sound = bw_is_stored_file(save.place.state) &&
				    !bw_place_verify_state(&save.old, &save.place);
		result = path ? save_lists(&save, false) : save_to_default(&save, automatic);
	}
	bw_place_read_end(&save.old);
	bw_saved_free(&save.fresh);
	bw_place_close(&save.place);
	bw_kernel_close(save.kernel);
	return result;
}

int bw_save(const char *path)
{
	return run(path, false);
}

int bw_save_auto(void)
{
	return bw_kernel_present() ? run(NULL, true) : 0;
}
