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

int bw_make_directory(const char *path, mode_t mode)
{
	if (mkdir(path, mode) ? errno == EEXIST : !bw_sync_parent(path))
		return 0;
	return bw_error("cannot create %s: %s", path, strerror(errno));
}

static bool is_directory(const char *path)
{
	struct stat status;

	if (!fnmatch("*/", path, 0))
		return true;
	return strcmp(path, "-") && !stat(path, &status) && S_ISDIR(status.st_mode);
}

int bw_place_open(struct bw_place *place, const char *path, bool writing)
{
	struct bw_path standard = bw_directory_path(BW_DIRECTORY_STATE, NULL);

	*place = (struct bw_place){ .lock = -1 };
	if (!path && writing && bw_directory_create(BW_DIRECTORY_STATE))
		return -1;
	if (path && strlen(path) + sizeof("/content") > PATH_MAX)
		return bw_error("%s: %s", path, strerror(ENAMETOOLONG));
	place->is_directory = !path || is_directory(path);
	path = path ?: standard.text;
	sprintf(place->state, place->is_directory ? "%s/state" : "%s", path);
	sprintf(place->content, "%s/content", place->is_directory ? path : dirname(strdupa(path)));
	if (!place->is_directory)
		return 0;
	if (writing && (bw_make_directory(path, 0755) || bw_make_directory(place->content, 0700)))
		return -1;

	/* The lock is on what other users cannot open, so they cannot hold up a shutdown. */
	place->lock = open(place->content, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (place->lock < 0 && errno == ENOENT && !writing)
		return 0;
	if (place->lock < 0 || flock(place->lock, LOCK_EX))
		return bw_error("cannot lock %s: %s", place->content, strerror(errno));
	return 0;
}

void bw_place_close(struct bw_place *place)
{
	if (place->lock >= 0)
		close(place->lock);
}

struct bw_path bw_place_content(const struct bw_place *place, const struct bw_saved_list *list)
{
	struct bw_path path;

	sprintf(path.text, "%s/%s.%016llx.bwl", place->content, list->name, list->content_id);
	return path;
}

static bool is_needed(const struct bw_place_reader *reader, const char *file)
{
	for (size_t i = 0; i < reader->saved.count && !reader->saved.holds_content; i++) {
		struct bw_path path = bw_place_content(reader->place, reader->saved.lists[i]);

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

static void remove_unneeded(const struct bw_place_reader *reader, bool keep_unknown)
{
	DIR *directory = opendir(reader->place->content);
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

void bw_place_tidy(const struct bw_place *place, bool keep_unknown)
{
	struct bw_place_reader reader = { .place = place };

	if (!place->is_directory)
		return;
	if ((access(place->state, F_OK) && errno == ENOENT) || !bw_place_read_begin(&reader, place))
		remove_unneeded(&reader, keep_unknown);
	bw_place_read_end(&reader);
}

int bw_place_read_begin(struct bw_place_reader *reader, const struct bw_place *place)
{
	reader->place = place;
	reader->saved = (struct bw_saved){};
	reader->stream = bw_stored_open(place->state);
	if (!reader->stream || bw_blocks_start(&reader->blocks, reader->stream, BW_FILE_SAVED))
		return -1;
	return bw_saved_read(&reader->saved, &reader->blocks);
}

int bw_place_read_content(struct bw_place_reader *reader, const struct bw_saved_list *list,
			  bw_records_fn *each, void *context)
{
	if (!list->loaded_at)
		return 0;
	if (reader->saved.holds_content)
		return bw_sections_read(&reader->blocks, each, context);
	return bw_compiled_read_file(bw_place_content(reader->place, list).text, each, context);
}

int bw_place_read_finish(struct bw_place_reader *reader)
{
	return bw_blocks_finish(&reader->blocks);
}

int bw_place_verify_state(struct bw_place_reader *reader, const struct bw_place *place)
{
	int result = bw_place_read_begin(reader, place);

	for (size_t i = 0; !result && reader->saved.holds_content && i < reader->saved.count; i++)
		result = bw_place_read_content(reader, reader->saved.lists[i], NULL, NULL);
	return result ?: bw_place_read_finish(reader);
}

void bw_place_read_end(struct bw_place_reader *reader)
{
	if (reader->stream)
		bw_infile_close(reader->stream);
	reader->stream = NULL;
	bw_saved_free(&reader->saved);
}
