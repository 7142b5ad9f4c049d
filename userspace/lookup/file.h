/* SPDX-License-Identifier: GPL-2.0-only */
/* Lookups in a list file, without the kernel. Any number of threads may use one file at once. */
#ifndef BLOOMWALL_LOOKUP_FILE_H
#define BLOOMWALL_LOOKUP_FILE_H

#include "fileformat/mapped.h"
#include "read/read.h"

struct bw_list_file {
	const char *name;
	char *url_name;			/* the name of a URL, which leaves out any secret */
	struct bw_mapped *mapped;	/* for a compiled file; if NULL, @content is used */
	struct bw_content content;
};

int bw_list_file_open(struct bw_list_file *file, const char *path,
		      const struct bw_read_options *options);
void bw_list_file_close(struct bw_list_file *file);
int bw_list_file_lookup(const struct bw_list_file *file, const struct bw_item *item,
			union bw_found *found);

#endif
