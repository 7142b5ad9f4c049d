// SPDX-License-Identifier: GPL-2.0-only
#include "host/host.h"
#include "lists/alter.h"
#include "util/util.h"

static int alter_named(struct bw_kernel *kernel, char *const *names, size_t count,
		       struct bw_list_change *change)
{
	for (size_t i = 0; i < count; i++) {
		size_t first = 0;

		while (strcmp(names[first], names[i]))
			first++;
		change->name = names[i];
		if (first == i &&
		    (bw_list_require(kernel, names[i]) || bw_change_list(kernel, change)))
			return -1;
	}
	return 0;
}

static int alter_all(struct bw_kernel *kernel, struct bw_list_change *change)
{
	struct bw_lists lists;
	int result = bw_lists_get(kernel, NULL, &lists);

	if (!result && !lists.count)
		bw_notice("there are no lists");
	for (size_t i = 0; i < lists.count && !result; i++) {
		change->name = lists.items[i].name;
		result = bw_change_list(kernel, change);
	}
	bw_lists_free(&lists);
	return result;
}

int bw_alter_lists(char *const *names, size_t count, struct bw_list_change change, bool force)
{
	struct bw_kernel *kernel = bw_kernel_open();
	bool failed = !kernel || bw_change_begin(kernel) ||
		      (count ? alter_named(kernel, names, count, &change) :
			       alter_all(kernel, &change)) ||
		      bw_commit_guarded(kernel, force);

	bw_kernel_close(kernel);
	return failed ? BW_EXIT_ERROR : 0;
}
