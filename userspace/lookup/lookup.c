// SPDX-License-Identifier: GPL-2.0-only
#include "lookup/file.h"
#include "lookup/lookup.h"
#include "util/util.h"

struct bw_lookup {
	struct bw_kernel *kernel;
	struct bw_list_names names;

	/* If @kernel is NULL, these files are searched. They are sorted by name. */
	struct bw_list_file *files;
	size_t file_count;
	bool owns_files;

	struct bw_match matches[BLOOMWALL_MAX_LISTS];
	u8 *keys;			/* of the matches */
	size_t keys_room;
};

static bool is_among(const char *name, char *const *names, size_t count)
{
	while (count && strcmp(names[count - 1], name))
		count--;
	return count;
}

/* A list may be loaded into the kernel later, so only names that can never exist are refused. */
int bw_lookup_validate(const struct bw_lookup_options *options)
{
	for (size_t i = 0; i < options->list_count; i++) {
		const char *name = options->lists[i];

		if (!options->file_count && bw_validate_list_name(name))
			return -1;
		if (options->file_count && !is_among(name, options->files, options->file_count))
			return bw_error("with --file, the lists are those files, and \"%s\" is not one of them; correct or remove --use-list",
					name);
	}
	return 0;
}

static struct bw_lookup *create(bool use_kernel)
{
	struct bw_lookup *lookup = calloc(1, sizeof(*lookup));

	if (!lookup) {
		bw_error("out of memory");
		return NULL;
	}
	if (!use_kernel)
		return lookup;
	lookup->kernel = bw_kernel_open();
	if (lookup->kernel)
		return lookup;
	free(lookup);
	return NULL;
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct bw_list_file *)a)->name, ((const struct bw_list_file *)b)->name);
}

static int open_files(struct bw_lookup *lookup, const struct bw_lookup_options *options)
{
	lookup->owns_files = true;
	lookup->files = calloc(options->file_count, sizeof(*lookup->files));
	if (!lookup->files)
		return bw_error("out of memory");
	for (size_t i = 0; i < options->file_count; i++) {
		const char *path = options->files[i];

		if (options->list_count && !is_among(path, options->lists, options->list_count))
			continue;
		if (bw_list_file_open(&lookup->files[lookup->file_count++], path, &options->read))
			return -1;
	}
	qsort(lookup->files, lookup->file_count, sizeof(*lookup->files), by_name);
	return 0;
}

struct bw_lookup *bw_lookup_open(const struct bw_lookup_options *options)
{
	struct bw_lookup *lookup = create(!options->file_count);

	if (lookup && options->file_count && open_files(lookup, options)) {
		bw_lookup_close(lookup);
		return NULL;
	}
	for (size_t i = 0; lookup && lookup->kernel && i < options->list_count; i++)
		strncpy(lookup->names.items[lookup->names.count++].name, options->lists[i],
			BLOOMWALL_MAX_LIST_NAME);
	return lookup;
}

struct bw_lookup *bw_lookup_clone(const struct bw_lookup *first)
{
	struct bw_lookup *lookup = create(first->kernel);

	if (lookup) {
		lookup->names = first->names;
		lookup->files = first->files;
		lookup->file_count = first->file_count;
	}
	return lookup;
}

void bw_lookup_close(struct bw_lookup *lookup)
{
	if (!lookup)
		return;
	if (lookup->owns_files) {
		for (size_t i = 0; i < lookup->file_count; i++)
			bw_list_file_close(&lookup->files[i]);
		free(lookup->files);
	}
	bw_kernel_close(lookup->kernel);
	free(lookup->keys);
	free(lookup);
}

/* If an entry covers one item and an exception covers the other, the entry decides. */
static int search_file(const struct bw_list_file *file, const struct bw_item *items, size_t count,
		    struct bw_match *match, u8 *key)
{
	int result = BW_UNCOVERED;

	for (size_t i = 0; i < count && result != BW_COVERED; i++) {
		union bw_found found;
		int cover = bw_list_file_lookup(file, &items[i], &found);

		if (cover < 0)
			return -1;
		if (cover == BW_UNCOVERED)
			continue;
		*match = (struct bw_match){
			.list = file->name,
			.action = BLOOMWALL_BLOCK,
			.waived = cover == BW_EXCEPTED ? BLOOMWALL_WAIVED_EXCEPTION : 0,
			.has_entry = true,
			.entry = bw_found_entry(&items[i], &found, cover, key),
		};
		result = cover;
	}
	return result;
}

static size_t items_of(const struct bw_question *question, struct bw_item items[2])
{
	const struct bw_entry *address = &question->address;
	size_t count = 0;

	if (question->has_address && address->kind == BW_IPV4)
		items[count++] = (struct bw_item){ .kind = BW_IPV4, .v4 = address->v4.first };
	else if (question->has_address)
		items[count++] = (struct bw_item){ .kind = BW_IPV6, .v6 = address->v6.first };
	if (question->has_request)
		items[count++] = (struct bw_item){ .kind = BW_KEY, .request = &question->request };
	return count;
}

static int search_files(struct bw_lookup *lookup, const struct bw_question *question, bool all)
{
	size_t key_room = question->has_request ? question->request.len + 1 : 1;
	struct bw_match *matches = lookup->matches, match;
	struct bw_item items[2];
	size_t item_count = items_of(question, items);
	bool decided = false;
	int count = 0;

	if (key_room * lookup->file_count > lookup->keys_room) {
		free(lookup->keys);
		lookup->keys = malloc(key_room * lookup->file_count);
		lookup->keys_room = lookup->keys ? key_room * lookup->file_count : 0;
		if (!lookup->keys)
			return bw_error("out of memory");
	}
	for (size_t i = 0; i < lookup->file_count && (all || !decided); i++) {
		int cover = search_file(&lookup->files[i], items, item_count, &match,
				     lookup->keys + i * key_room);

		if (cover < 0)
			return -1;
		if (cover == BW_COVERED && !decided) {
			decided = true;
			match.decides = true;
			memmove(matches + 1, matches, count++ * sizeof(match));
			matches[0] = match;
		} else if (cover != BW_UNCOVERED && all) {
			matches[count++] = match;
		}
	}
	return count;
}

int bw_lookup_check(struct bw_lookup *lookup, const struct bw_question *question,
		    const struct bw_check_traffic *traffic, bool all,
		    const struct bw_match **matches)
{
	if (lookup->kernel)
		return bw_kernel_check_traffic(lookup->kernel, question, traffic, &lookup->names, all,
					       matches);
	*matches = lookup->matches;
	return search_files(lookup, question, all);
}

int bw_lookup_require_lists(const struct bw_lookup *lookup)
{
	const char *missing = lookup->kernel ? bw_kernel_missing_list(lookup->kernel) : NULL;

	if (!missing)
		return 0;
	return bw_error("there is no list \"%s\", which --use-list names; load it, or see the lists with \"bloomwall stats\"",
			missing);
}
