/* SPDX-License-Identifier: GPL-2.0-only */
/* A FILE as a list to look things up in. Any number of threads may do so at once. */
#ifndef BLOOMWALL_LOOKUP_FILE_H
#define BLOOMWALL_LOOKUP_FILE_H

#include "fileformat/mapped.h"
#include "read/read.h"

struct bw_list_file {
	const char *name;
	char *url_name;			/* the name of a URL, which leaves out any secret */
	struct bw_mapped *mapped;	/* a compiled file; otherwise there is content */
	struct bw_content content;
};

/* path must outlive the file. Close it even after a failure. */
int bw_list_file_open(struct bw_list_file *file, const char *path,
		      const struct bw_read_options *options);
void bw_list_file_close(struct bw_list_file *file);

/* An enum bw_cover, or -1. */
int bw_list_file_lookup(const struct bw_list_file *file, const struct bw_item *item,
			union bw_found *found);

#endif
