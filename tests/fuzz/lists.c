// SPDX-License-Identifier: GPL-2.0-only
/* The readers of every list format, and the choice among them. */
#include "fuzz/entries.h"
#include "fuzz/file.h"
#include "read/detect.h"
#include "read/read.h"

static int take(void *taken, const struct bw_entry *entry)
{
	check_entry(entry);
	++*(u64 *)taken;
	return 0;
}

static void read_list(const char *path, const struct bw_read_options *options)
{
	static struct bw_summary summary;
	u64 taken = 0, counted;
	struct bw_sink sink = { .take = take, .context = &taken };

	if (bw_read_file(path, options, &sink, 1, &summary))
		return;
	/* "||*.a.example^" counts as one name, and also gives an exception for a.example itself. */
	counted = bw_summary_entries(&summary) + summary.exceptions;
	assert(taken >= counted && taken <= counted + summary.names);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const char *path = as_file(data, size);
	struct bw_read_options options = {};
	size_t formats = 0;

	read_list(path, &options);
	while (bw_formats[formats])
		formats++;
	options.format = bw_formats[size % formats]->name;
	options.column = size % 5 ? NULL : size % 2 ? "2" : "url";
	options.where[0] = size % 2 ? "3=de,reject" : "service=cdn";
	options.nr_where = size % 7 == 0;
	options.subdomains = size % 3;
	read_list(path, &options);
	return 0;
}
