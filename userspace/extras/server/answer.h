/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lookups for a program that runs for months. The module may come and go meanwhile, so a failed
 * connection is made again, and a failure is logged when it begins and not for every request.
 */
#ifndef BLOOMWALL_EXTRAS_SERVER_ANSWER_H
#define BLOOMWALL_EXTRAS_SERVER_ANSWER_H

#include "extras/server/traffic.h"
#include "lookup/lookup.h"

enum bw_answer_status {
	BW_ANSWERED,
	BW_UNREADABLE,		/* the item or the client; bw_last_error() says why */
	BW_UNAVAILABLE,		/* the same, of the lists */
};

/* One for each thread. It starts zeroed but for options and files. */
struct bw_answerer {
	const struct bw_lookup *files;	/* NULL to ask the kernel */
	const struct bw_lookup_options *options;	/* how to ask the kernel */
	struct bw_lookup *lookup;
	char failure[256];		/* the start of what was logged, while it lasts */
	struct bw_key_buffer buffer;
};

/* Leaves *files NULL if the options name none. */
int bw_answer_open_files(const struct bw_lookup_options *options, struct bw_lookup **files);

/**
 * bw_answer() - look up one item
 * @answerer: this thread's
 * @item: an address, name or URL
 * @len: its length
 * @hints: what else the asker says about it
 * @match: the one that decides or NULL, which lasts until the next call
 *
 * While a list that --use-list names is missing, the others still block, and every other item is
 * BW_UNAVAILABLE.
 */
enum bw_answer_status bw_answer(struct bw_answerer *answerer, const char *item, size_t len,
				const struct bw_traffic_hints *hints,
				const struct bw_match **match);

/* Whether all the lists can be asked now. If not, the log and bw_last_error() say why. */
bool bw_answer_ready(struct bw_answerer *answerer);

/*
 * Makes an item readable, in place, however much of it was percent-encoded on its way here.
 * Returns the new length.
 */
size_t bw_answer_decode(char *item);

/* Percent-encodes text so that it is one word of ASCII. The caller frees it. */
char *bw_answer_encode(const char *text);

#endif
