// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "core/record.h"
#include "kernel/change.h"
#include "store/boot.h"
#include "store/place.h"
#include "store/state.h"

/* A clock that has gone back, as on a board with no battery, must not lengthen a timeout. */
static u64 time_left(const struct bw_saved *saved, u64 deadline)
{
	u64 now = max(bw_now_ms(), saved->saved_at);

	return deadline > now ? deadline - now : 0;
}

static int send_added(struct bw_kernel *kernel, const struct bw_saved *saved,
		      const struct bw_saved_list *list)
{
	for (size_t at = 0; at < list->added_len; ) {
		struct bw_entry entry;
		u64 deadline, left;

		at += bw_added_read(list->added + at, list->added_len - at, &entry, &deadline);
		left = time_left(saved, deadline);
		if ((left || !deadline) && bw_change_add(kernel, &entry, left))
			return -1;
	}
	return 0;
}

static int send_records(void *kernel, unsigned int section, const void *records, size_t len)
{
	return bw_change_data(kernel, section, records, len);
}

static int send_list(struct bw_kernel *kernel, struct bw_place_reader *reader,
		     const struct bw_saved_list *list, const struct bw_list *present)
{
	struct bw_settings settings = list->settings;
	struct bw_list_change change = {
		.name = list->name,
		.flags = BLOOMWALL_F_CREATE | BLOOMWALL_F_FLUSH,
		.settings = &settings,
		.loaded_at = list->loaded_at,
		.content_id = list->content_id,
	};

	if (list->loaded_at || (present && present->loaded_at))
		change.flags |= BLOOMWALL_F_LOAD;
	if (settings.pause != BLOOMWALL_PAUSE_FOR_EVER)
		settings.pause = time_left(&reader->saved, settings.pause);
	return bw_change_list(kernel, &change) ?:
	       bw_place_read_content(reader, list, send_records, kernel) ?:
	       send_added(kernel, &reader->saved, list);
}

static int send_lists(struct bw_kernel *kernel, struct bw_place_reader *reader)
{
	const struct bw_saved *saved = &reader->saved;
	struct bw_lists present;
	int result;

	if (bw_lists_get(kernel, NULL, &present))
		return -1;
	result = bw_change_begin(kernel);
	for (size_t i = 0; !result && i < saved->count; i++)
		result = send_list(kernel, reader, saved->lists[i],
				   bw_lists_find(&present, saved->lists[i]->name));
	bw_lists_free(&present);
	return result ?: bw_place_read_finish(reader) ?: bw_change_commit(kernel, NULL, 0);
}

static int restore(const struct bw_place *place)
{
	struct bw_kernel *kernel = NULL;
	struct bw_place_reader reader;
	int result = bw_place_read_begin(&reader, place);

	if (!result && !reader.saved.count) {
		result = bw_place_read_finish(&reader);
	} else if (!result) {
		kernel = bw_kernel_open_loading();
		result = kernel ? send_lists(kernel, &reader) : -1;
	}
	if (!result)
		bw_notice("restored %zu list%s", reader.saved.count,
			  reader.saved.count == 1 ? "" : "s");
	bw_kernel_close(kernel);
	bw_place_read_end(&reader);
	return result;
}

static bool is_missing(const char *path)
{
	return access(path, F_OK) && errno == ENOENT;
}

static int restore_default(const struct bw_place *place, bool at_boot)
{
	if (is_missing(place->state))
		return at_boot ? 0 : bw_error("nothing is saved in " BW_STATE_DIRECTORY);
	/* Beforehand, so that being killed counts as failing. */
	bw_descent_set(BW_RESTORE_FAILED);
	if (restore(place))
		return -1;
	bw_descent_set(BW_IN_STEP);
	return 0;
}

static int run(const char *path, bool at_boot)
{
	struct bw_place place;
	int result = bw_place_open(&place, path, false) ?:
		     path ? restore(&place) : restore_default(&place, at_boot);

	bw_place_close(&place);
	return result;
}

int bw_restore(const char *path)
{
	return run(path, false);
}

int bw_restore_at_boot(void)
{
	if (!bw_switched_off())
		return run(NULL, true);
	bw_notice("not restoring, because the kernel's command line has bloomwall.off");
	return 0;
}
