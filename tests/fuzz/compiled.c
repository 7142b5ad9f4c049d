// SPDX-License-Identifier: GPL-2.0-only
/* Compiled lists. One that reads to its end is one that the kernel takes, and maps to the same. */
#include "fileformat/compiled.h"
#include "fileformat/mapped.h"
#include "fuzz/file.h"
#include "fuzz/items.h"

struct loading {
	struct bw_content_builder *builder;
	int error;
};

static int feed(void *context, unsigned int section, const void *records, size_t len)
{
	struct loading *loading = context;
	const char *why;

	loading->error = bw_content_feed(loading->builder, section, records, len, &why);
	return loading->error ? -1 : 0;
}

static bool load(const char *path, struct bw_content *content)
{
	struct loading loading = { bw_content_begin(), 0 };
	const char *why;

	if (bw_compiled_read_file(path, feed, &loading)) {
		assert(loading.error != -EINVAL);
		bw_content_abort(loading.builder);
		return false;
	}
	assert(!bw_content_finish(loading.builder, content, &why));
	return true;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *path = as_sealed_file(data, size);
	struct bw_mapped *mapped = bw_mapped_open(path);
	struct bw_content content;
	bool loaded = load(path, &content);

	assert(mapped || !loaded);
	for (size_t i = 0; mapped && i < ARRAY_SIZE(items); i++) {
		struct bw_item item = item_at(i);
		union bw_found found;
		int cover = bw_mapped_lookup(mapped, &item, &found);

		assert(!loaded || cover == (int)bw_content_lookup(&content, &item, &found));
	}
	bw_mapped_close(mapped);
	if (loaded)
		bw_content_destroy(&content);
	return 0;
}
