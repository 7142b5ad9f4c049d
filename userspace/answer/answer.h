/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lookups for a program that runs for months. The module may come and go meanwhile, so a failed
 * connection is made again, and a failure is logged when it begins and not for every request.
 */
#ifndef BLOOMWALL_ANSWER_H
#define BLOOMWALL_ANSWER_H

#include "lookup/lookup.h"

enum bw_answer {
	BW_ANSWERED,
	BW_UNREADABLE,		/* the item or the client; bw_last_error() says why */
	BW_UNAVAILABLE,		/* the same, of the lists */
};

/* One for each thread. It starts zeroed but for files. */
struct bw_answerer {
	const struct bw_lookup *files;	/* NULL to ask the kernel */
	struct bw_lookup *lookup;
	bool failing;
	struct bw_key_buffer buffer;
};

/* Leaves *files NULL if the options name none. */
int bw_answer_open_files(const struct bw_lookup_options *options, struct bw_lookup **files);

/* client may be NULL. *match is the one that decides or NULL, and lasts until the next call. */
enum bw_answer bw_answer(struct bw_answerer *answerer, const char *item, size_t len,
			 const char *client, const struct bw_match **match);

/*
 * Makes an item readable, in place, however much of it was percent-encoded on its way here.
 * Returns the new length.
 */
size_t bw_answer_decode(char *item);

/* Percent-encodes text so that it is one word of ASCII. The caller frees it. */
char *bw_answer_encode(const char *text);

#endif
