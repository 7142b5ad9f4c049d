/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lookups for a long-running server. The module may be unloaded and loaded again while it runs, so
 * a failed connection is reopened. A failure is logged once, and not for every request.
 */
#ifndef BLOOMWALL_EXTRAS_SERVER_ANSWER_H
#define BLOOMWALL_EXTRAS_SERVER_ANSWER_H

#include "extras/server/traffic.h"
#include "lookup/lookup.h"

enum bw_answer_status {
	BW_ANSWERED,
	BW_UNREADABLE,		/* the item or a hint is not valid; see bw_last_error() */
	BW_UNAVAILABLE,		/* the lists cannot be searched; see bw_last_error() */
};

/* Each thread has one. Set @options and @files, and zero the rest. */
struct bw_answerer {
	const struct bw_lookup *files;	/* NULL to ask the kernel */
	const struct bw_lookup_options *options;	/* how to ask the kernel */
	struct bw_lookup *lookup;
	char failure[256];		/* the start of the logged error, until it is over */
	struct bw_key_buffer buffer;
};

/**
 * bw_answer_open_files() - open the files of --file, which all threads share
 * @options: the options of the command
 * @files: receives them, or NULL if the options name no file
 *
 * Return: 0, or -1 after reporting.
 */
int bw_answer_open_files(const struct bw_lookup_options *options, struct bw_lookup **files);

/**
 * bw_answer() - look up one item
 * @answerer: the state of this thread
 * @item: an address, name or URL
 * @len: its length
 * @hints: the client, port and side, if the request gives them
 * @match: receives the match that decides, or NULL; it is valid until the next call
 *
 * While a list that --use-list names is missing, the others still block, and every other item is
 * BW_UNAVAILABLE.
 *
 * Return: whether there is an answer, and if not, why.
 */
enum bw_answer_status bw_answer(struct bw_answerer *answerer, const char *item, size_t len,
				const struct bw_traffic_hints *hints,
				const struct bw_match **match);

/**
 * bw_answer_ready() - check that all the lists can be searched now
 * @answerer: the state of this thread
 *
 * Return: true if they can. Otherwise the log and bw_last_error() say why not.
 */
bool bw_answer_ready(struct bw_answerer *answerer);

/**
 * bw_answer_decode() - undo the percent-encoding that a proxy or client applied to an item
 * @item: is decoded in place, whether it was encoded completely or only in part
 *
 * Return: the new length.
 */
size_t bw_answer_decode(char *item);

/**
 * bw_answer_encode() - percent-encode a text, so that it is one word of ASCII
 * @text: the text
 *
 * Return: a string that the caller frees, or NULL if there is no memory.
 */
char *bw_answer_encode(const char *text);

#endif
