// SPDX-License-Identifier: GPL-2.0-only
/*
 * A feed's memo is the JSON object that `update` keeps for it between runs. It has three members.
 * "downloads" belongs to update/cache.c. "seeded" says that the digests are those of
 * update/digest.h. "loaded" describes the last load that succeeded:
 *
 *	content_id	that load's ID in the kernel; a different ID means that it was replaced
 *	created		true if the feed created the list
 *	files, keys	digests of the sources and of the section, which show a change
 *	recipe		a digest of those keys that decide which entries there are
 *	measure		sizes for the guards, which compare two loads only if the recipe is the same
 */
#include <zlib.h>

#include "host/host.h"
#include "state/recovery.h"
#include "stream/fetch.h"
#include "update/cache.h"
#include "update/digest.h"
#include "update/feed.h"
#include "util/util.h"

struct attempt {
	const struct bw_feed *feed;
	const json_t *old;		/* the measure to compare with, if any */
	const json_t *old_files;
	json_t *loaded;
	char **labels;
	bool is_new;			/* the kernel has no list of that name */
	struct bw_guarded_source *sources;
};

/* Zeroes @list if the list does not exist or the module is not loaded. The filter is not kept. */
static int get_list(const char *name, struct bw_list_info *list)
{
	struct bw_lists lists;

	*list = (struct bw_list_info){};
	if (!bw_kernel_present())
		return 0;
	if (bw_lists_fetch(NULL, &lists))
		return -1;
	if (bw_lists_find(&lists, name))
		*list = *bw_lists_find(&lists, name);
	bw_lists_free(&lists);
	return 0;
}

static bool is_our_content(const struct bw_list_info *list, const json_t *loaded)
{
	return list->content_id &&
	       list->content_id == (u64)json_integer_value(json_object_get(loaded, "content_id"));
}

static int add_to_crc(const char *bytes, size_t len, void *context)
{
	u32 *crc = context;

	*crc = crc32_z(*crc, (const u8 *)bytes, len);
	return 0;
}

static u32 digest_json(const json_t *value, u32 crc)
{
	json_dump_callback(value, add_to_crc, &crc, JSON_SORT_KEYS | JSON_COMPACT);
	return crc;
}

static u32 digest_recipe(const struct bw_feed *feed)
{
	static const char *const keys[] = {
		"source", "format", "column", "subdomains", "include-local", "approximate",
		"where",
	};
	u32 crc = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		crc = digest_json(json_object_get(feed->keys, keys[i]), crc);
	/* Nothing is excluded from an allow list, so the action affects the entries too. */
	return bw_digest_of_crc(crc + (feed->load.settings.action == BLOOMWALL_ALLOW));
}

/* The checksums are added up, so that the order of a setting's items does not matter. */
static void add_setting(void *context, const char *key, const char *value)
{
	u32 *sum = context, crc = 0;

	add_to_crc(key, strlen(key) + 1, &crc);
	add_to_crc(value, strlen(value), &crc);
	*sum += crc;
}

static u32 digest_settings(const struct bw_list_settings *settings)
{
	u32 sum = 0;

	bw_settings_each(settings, add_setting, &sum);
	return sum;
}

static bool same(const json_t *a, const json_t *b, const char *key)
{
	return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/**
 * bw_feed_upgrade() - replace the first release's checksums in a memo with digests
 * @name: the name of the list
 * @memo: the memo of the feed's status
 *
 * Return: true if @memo has changed.
 */
bool bw_feed_upgrade(const char *name, json_t *memo)
{
	static const char *const keys[] = { "keys", "recipe" };
	json_t *loaded = json_object_get(memo, "loaded");

	if (json_is_true(json_object_get(memo, "seeded")))
		return false;
	json_object_set_new(memo, "seeded", json_true());
	bw_cache_upgrade(name, json_object_get(memo, "downloads"), json_object_get(loaded, "files"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		json_t *value = json_object_get(loaded, keys[i]);

		json_integer_set(value, bw_digest_of_crc(json_integer_value(value)));
	}
	return true;
}

/* Messages show only the host of a URL. So if a feed has several sources, URLs get a number. */
static char *label_source(const struct bw_feed *feed, size_t index)
{
	const char *source = json_string_value(json_array_get(feed->sources, index));
	char *shown = bw_is_url(source) ? bw_url_for_display(source) : strdup(source), *label;

	if (!shown || !bw_is_url(source) || json_array_size(feed->sources) == 1)
		return shown;
	if (asprintf(&label, "%s (source %zu)", shown, index + 1) < 0)
		label = NULL;
	free(shown);
	return label;
}

/* Stops at the first source that fails, because a list is only loaded from all of its sources. */
static json_t *fetch_sources(const struct bw_feed *feed, json_t *downloads)
{
	json_t *files = json_array(), *source;
	size_t i;

	bw_cache_prune(feed->name, feed->sources, downloads);
	json_array_foreach(feed->sources, i, source) {
		json_t *file = bw_cache_refresh(feed->name, json_string_value(source), downloads);

		if (json_array_append_new(files, file)) {
			if (json_array_size(feed->sources) > 1)
				bw_error("source %zu: %s", i + 1, bw_last_error());
			json_decref(files);
			return NULL;
		}
	}
	return files;
}

static int guard(void *context, const struct bw_counters *counters)
{
	struct attempt *attempt = context;
	json_t *measure = json_object_get(attempt->loaded, "measure");

	bw_measure_finish(measure, counters);
	if (!attempt->old)
		return 0;
	return bw_guard_compare(&attempt->feed->limits, attempt->old, measure, attempt->sources,
				json_array_size(attempt->feed->sources));
}

/*
 * Labels each source, so that messages name it and not its cached copy. Also finds out which
 * sources are small local files.
 */
static int prepare_sources(struct attempt *attempt, struct bw_load *load)
{
	const json_t *files = json_object_get(attempt->loaded, "files");
	size_t count = json_array_size(files), small = 0, entries = 0;

	load->files = calloc(count, sizeof(*load->files));
	attempt->labels = calloc(count, sizeof(*attempt->labels));
	attempt->sources = calloc(count, sizeof(*attempt->sources));
	load->source.labels = attempt->labels;
	if (!load->files || !attempt->labels || !attempt->sources)
		return -1;
	for (size_t i = 0; i < count; i++, load->file_count++) {
		struct bw_guarded_source *source = &attempt->sources[i];
		const json_t *file = json_array_get(files, i);

		load->files[i] = (char *)json_string_value(json_object_get(file, "path"));
		attempt->labels[i] = label_source(attempt->feed, i);
		if (!attempt->labels[i])
			return -1;
		source->label = attempt->labels[i];
		source->local = !bw_is_url(json_string_value(json_array_get(attempt->feed->sources, i)));
		source->changed = !json_equal(file, json_array_get(attempt->old_files, i));
		if (source->local)
			bw_guard_inspect_file(source, load->files[i], &load->source.read);
		small += source->small;
		entries += source->entries;
	}
	/* The administrator may empty a local file. A list with no entries needs no filter. */
	if (small == count && !entries) {
		load->source.may_be_empty = true;
		load->source.rate = 0;
		load->source.capacity = 0;
	}
	return 0;
}

static int load_files(struct attempt *attempt, bool force)
{
	struct bw_load load = attempt->feed->load;
	int result;

	load.list = attempt->feed->name;
	load.force |= force;
	if (attempt->is_new)
		bw_recovery_pause_new_list(load.list, &load.settings);
	load.guard = guard;
	load.context = attempt;
	load.content_id = json_integer_value(json_object_get(attempt->loaded, "content_id"));
	if (json_object_set_new(attempt->loaded, "measure", bw_measure_begin(&load.source)) ||
	    prepare_sources(attempt, &load))
		result = bw_error("out of memory");
	else
		result = bw_load(&load);
	while (load.file_count)
		free(attempt->labels[--load.file_count]);
	free(attempt->labels);
	free(attempt->sources);
	free(load.files);
	return result;
}

/* Takes over the caller's reference to @files. */
static json_t *describe_load(const struct bw_feed *feed, json_t *files, bool created)
{
	u64 id;

	get_random_bytes(&id, sizeof(id));
	return json_pack("{s:I, s:b, s:o, s:I, s:I}", "content_id", (json_int_t)(id >> 1 | 1),
			 "created", created, "files", files,
			 "keys", (json_int_t)bw_digest_of_crc(digest_json(feed->keys, 0)),
			 "recipe", (json_int_t)digest_recipe(feed));
}

static bool is_current(const struct attempt *attempt, const struct bw_list_info *list,
		       const json_t *last)
{
	const struct bw_load *load = &attempt->feed->load;
	bool excludes = load->settings.action != BLOOMWALL_ALLOW &&
			(!load->include_local || load->settings.invert);

	return is_our_content(list, last) && same(last, attempt->loaded, "files") &&
	       same(last, attempt->loaded, "keys") &&
	       digest_settings(&list->settings) == digest_settings(&load->settings) &&
	       /* A resolver or gateway may have changed since the load. */
	       !(excludes && bw_list_matches_upstream(list->name));
}

/**
 * bw_feed_refresh() - download a feed's sources, and load its list if anything has changed
 * @feed: the section of the configuration
 * @memo: the memo of the feed's status; it is updated
 * @force: load the list even if nothing has changed, and skip every guard
 *
 * Return: %BW_FEED_LOADED, %BW_FEED_UNCHANGED, or %BW_FEED_FAILED after reporting.
 */
enum bw_outcome bw_feed_refresh(const struct bw_feed *feed, json_t *memo, bool force)
{
	const json_t *last = json_object_get(memo, "loaded");
	struct attempt attempt = { .feed = feed, .old_files = json_object_get(last, "files") };
	enum bw_outcome outcome = BW_FEED_LOADED;
	struct bw_list_info list;
	json_t *files;

	if (!json_is_object(json_object_get(memo, "downloads")))
		json_object_set_new(memo, "downloads", json_object());
	files = fetch_sources(feed, json_object_get(memo, "downloads"));
	if (!files || get_list(feed->name, &list)) {
		json_decref(files);
		return BW_FEED_FAILED;
	}
	attempt.is_new = !*list.name;
	attempt.loaded = describe_load(feed, files, !*list.name ||
				       json_is_true(json_object_get(last, "created")));
	if (!force && list.loaded_at && same(last, attempt.loaded, "recipe"))
		attempt.old = json_object_get(last, "measure");

	if (!force && is_current(&attempt, &list, last)) {
		outcome = BW_FEED_UNCHANGED;
	} else if (load_files(&attempt, force)) {
		/*
		 * The server may have sent an error page with a later date than the real feed. A
		 * conditional request would then never download the feed again.
		 */
		bw_cache_distrust(json_object_get(memo, "downloads"));
		outcome = BW_FEED_FAILED;
	} else {
		json_object_set(memo, "loaded", attempt.loaded);
	}
	json_decref(attempt.loaded);
	return outcome;
}

static int change_list(const char *name, u32 flags, bool force)
{
	struct bw_list_change change = { .name = name, .flags = flags };
	struct bw_kernel *kernel = bw_kernel_open();
	int result;

	result = !kernel || bw_change_begin(kernel) || bw_change_list(kernel, &change) ||
		 bw_commit_guarded(kernel, force) ? -1 : 0;
	bw_kernel_close(kernel);
	return result;
}

static bool has_added_entries(const struct bw_list_info *list)
{
	return memcmp(&list->added, &(struct bloomwall_counts){}, sizeof(list->added));
}

/**
 * bw_feed_undo() - remove what a feed loaded, after its section was removed
 * @name: the name of the list
 * @memo: the memo of the feed's status
 * @force: do it even if that blocks the user's SSH connection
 *
 * Entries that were added by hand stay, and so does a list that was loaded by hand.
 *
 * Return: %BW_FEED_REMOVED, %BW_FEED_KEPT, %BW_FEED_UNCHANGED if it must be tried again later, or
 * %BW_FEED_FAILED after reporting.
 */
enum bw_outcome bw_feed_undo(const char *name, const json_t *memo, bool force)
{
	const json_t *last = json_object_get(memo, "loaded");
	bool created = json_is_true(json_object_get(last, "created"));
	enum bw_outcome outcome = BW_FEED_REMOVED;
	struct bw_list_info list;

	if (get_list(name, &list))
		return BW_FEED_FAILED;
	if (!*list.name) {
		/* It may still be in the saved state, and come back with the next boot. */
		if (last && bw_descent_get() != BW_IN_STEP)
			return BW_FEED_UNCHANGED;
	} else if (!is_our_content(&list, last)) {
		bw_notice("%s: its section was removed from the configuration, but the list was loaded by hand and stays; \"bloomwall unload %s\" removes it",
			  name, name);
		outcome = BW_FEED_KEPT;
	} else if (list.settings.invert && (list.added.ipv4_addresses || list.added.ipv6_prefixes)) {
		bw_notice("%s: its section was removed from the configuration, but the list stays: it is inverted, so with only its added entries it would match almost every address; \"bloomwall unload %s\" removes it",
			  name, name);
		outcome = BW_FEED_KEPT;
	} else if (created && !has_added_entries(&list)) {
		if (change_list(name, BLOOMWALL_F_REMOVE, force))
			return BW_FEED_FAILED;
	} else {
		if (change_list(name, BLOOMWALL_F_LOAD, force))
			return BW_FEED_FAILED;
		bw_notice("%s: its section was removed from the configuration, so the list now has only what was added by hand; \"bloomwall unload %s\" removes it",
			  name, name);
	}
	bw_cache_prune(name, NULL, NULL);
	return outcome;
}
