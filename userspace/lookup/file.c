// SPDX-License-Identifier: GPL-2.0-only
#include "fileformat/block.h"
#include "input/source.h"
#include "lookup/file.h"
#include "stream/fetch.h"

struct building {
	const char *name;
	struct bw_content_builder *builder;
	const char *why;
};

static int report(const struct building *building, int error)
{
	if (!error)
		return 0;
	return bw_error("%s: %s", building->name,
			error != -ENOMEM ? building->why :
			"too little memory is available; use \"bloomwall compile\" to make a file that is searched on disk");
}

static int add_records(void *context, unsigned int section, const void *records, size_t len)
{
	struct building *building = context;

	return report(building,
		      bw_content_feed(building->builder, section, records, len, &building->why));
}

static int build(struct bw_list_file *file, const char *path, const struct bw_read_options *options)
{
	struct bw_source source = { .read = *options, .may_be_empty = true };
	struct building building = { .name = file->name, .builder = bw_content_begin() };
	struct bw_summary summary;

	if (!building.builder)
		return report(&building, -ENOMEM);
	if (bw_source_read(&source, (char **)&path, 1, add_records, &building, &summary)) {
		bw_content_abort(building.builder);
		return -1;
	}
	bw_summary_print_skipped(&summary);
	return report(&building, bw_content_finish(building.builder, &file->content, &building.why));
}

/**
 * bw_list_file_open() - map a compiled file, or read any other list into memory
 * @file: receives it; call bw_list_file_close() even after a failure
 * @path: a path or URL, which must stay valid until then
 * @options: how to read it
 *
 * Return: 0, or -1 after reporting.
 */
int bw_list_file_open(struct bw_list_file *file, const char *path,
		      const struct bw_read_options *options)
{
	*file = (struct bw_list_file){ .name = path };
	if (bw_is_url(path)) {
		file->url_name = bw_url_for_display(path);
		file->name = file->url_name ?: "URL";
	} else if (bw_is_stored_file(path) && !options->subdomains) {
		file->mapped = bw_mapped_open(path);
		return file->mapped ? 0 : -1;
	}
	return build(file, path, options);
}

/**
 * bw_list_file_close() - free a list file
 * @file: from bw_list_file_open()
 */
void bw_list_file_close(struct bw_list_file *file)
{
	bw_mapped_close(file->mapped);
	bw_content_destroy(&file->content);
	free(file->url_name);
}

/**
 * bw_list_file_lookup() - look up one item in a list file
 * @file: the file
 * @item: an address, name or URL
 * @found: receives the entry or exception that covers @item
 *
 * Return: an &enum bw_cover, or -1 after reporting.
 */
int bw_list_file_lookup(const struct bw_list_file *file, const struct bw_item *item,
			union bw_found *found)
{
	if (file->mapped)
		return bw_mapped_lookup(file->mapped, item, found);
	return bw_content_lookup(&file->content, item, found);
}
