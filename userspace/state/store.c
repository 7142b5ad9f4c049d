// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fileformat/compiled.h"
#include "state/store.h"

#define HEX_DIGITS_4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define CONTENT_PATTERN "*." HEX_DIGITS_4 HEX_DIGITS_4 HEX_DIGITS_4 HEX_DIGITS_4 ".bwl"

static bool is_directory(const char *path)
{
	struct stat status;

	if (!fnmatch("*/", path, 0))
		return true;
	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

int bw_store_open(struct bw_store *store, const char *path, bool writing)
{
	struct bw_path standard = bw_directory_path(BW_DIRECTORY_STATE, NULL);

	*store = (struct bw_store){ .lock = -1 };
	if (!path && writing && bw_directory_create(BW_DIRECTORY_STATE))
		return -1;
	store->is_directory = !path || is_directory(path);
	path = path ?: standard.text;
	if (strlen(path) + sizeof("/content") > PATH_MAX)
		return bw_error("%s: %s", path, strerror(ENAMETOOLONG));
	sprintf(store->state, store->is_directory ? "%s/state" : "%s", path);
	strcpy(store->content, store->is_directory ? path : dirname(strdupa(path)));
	strcat(store->content, "/content");
	if (!store->is_directory)
		return 0;
	if (writing && (bw_make_directory(path, 0755) || bw_make_directory(store->content, 0700)))
		return -1;

	/* The lock is on what other users cannot open, so they cannot hold up a shutdown. */
	store->lock = open(store->content, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (store->lock < 0 && errno == ENOENT && !writing)
		return 0;
	if (store->lock < 0 || flock(store->lock, LOCK_EX))
		return bw_error("cannot lock %s: %s", store->content, strerror(errno));
	return 0;
}

void bw_store_close(struct bw_store *store)
{
	if (store->lock >= 0)
		close(store->lock);
}

struct bw_path bw_store_content(const struct bw_store *store, const struct bw_saved_list *list)
{
	struct bw_path path;

	sprintf(path.text, "%s/%s.%016llx.bwl", store->content, list->name, list->content_id);
	return path;
}

static bool is_needed(const struct bw_store_reader *reader, const char *file)
{
	for (size_t i = 0; i < reader->saved.count && !reader->saved.holds_content; i++) {
		struct bw_path path = bw_store_content(reader->store, reader->saved.lists[i]);

		if (!strcmp(strrchr(path.text, '/') + 1, file))
			return true;
	}
	return false;
}

static bool is_unknown(const struct bw_saved *saved, const char *file)
{
	const char *name = strndupa(file, strlen(file) - strlen(".0123456789abcdef.bwl"));
	const struct bw_saved_list *list = bw_saved_find(saved, name);

	return !list || !list->loaded_at;
}

static void remove_unneeded(const struct bw_store_reader *reader, bool keep_unknown)
{
	DIR *directory = opendir(reader->store->content);
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		if (!fnmatch(CONTENT_PATTERN, entry->d_name, 0) && !is_needed(reader, entry->d_name) &&
		    !(keep_unknown && is_unknown(&reader->saved, entry->d_name)))
			unlinkat(dirfd(directory), entry->d_name, 0);
	}
	closedir(directory);
}

void bw_store_tidy(const struct bw_store *store, bool keep_unknown)
{
	struct bw_store_reader reader = { .store = store };

	if (!store->is_directory)
		return;
	if ((access(store->state, F_OK) && errno == ENOENT) || !bw_store_read_begin(&reader, store))
		remove_unneeded(&reader, keep_unknown);
	bw_store_read_end(&reader);
}

int bw_store_read_begin(struct bw_store_reader *reader, const struct bw_store *store)
{
	reader->store = store;
	reader->saved = (struct bw_saved){};
	reader->stream = bw_stored_open(store->state);
	if (!reader->stream || bw_blocks_start(&reader->blocks, reader->stream, BW_FILE_SAVED))
		return -1;
	return bw_saved_read(&reader->saved, &reader->blocks);
}

int bw_store_read_content(struct bw_store_reader *reader, const struct bw_saved_list *list,
			  bw_records_fn *each, void *context)
{
	if (!list->loaded_at)
		return 0;
	if (reader->saved.holds_content)
		return bw_sections_read(&reader->blocks, each, context);
	return bw_compiled_read_file(bw_store_content(reader->store, list).text, each, context);
}

int bw_store_read_finish(struct bw_store_reader *reader)
{
	return bw_blocks_finish(&reader->blocks);
}

int bw_store_verify_state(struct bw_store_reader *reader, const struct bw_store *store)
{
	int result = bw_store_read_begin(reader, store);

	for (size_t i = 0; !result && reader->saved.holds_content && i < reader->saved.count; i++)
		result = bw_store_read_content(reader, reader->saved.lists[i], NULL, NULL);
	return result ?: bw_store_read_finish(reader);
}

void bw_store_read_end(struct bw_store_reader *reader)
{
	if (reader->stream)
		bw_infile_close(reader->stream);
	reader->stream = NULL;
	bw_saved_free(&reader->saved);
}
