/* SPDX-License-Identifier: GPL-2.0-only */
/* Canonical text: entries and items from it, and entries to it. Any thread may call. */
#ifndef BLOOMWALL_ENTRY_TEXT_H
#define BLOOMWALL_ENTRY_TEXT_H

#include <stdio.h>

#include "core/util/canon.h"
#include "entry/parse_error.h"

#define BW_LINE_MAX 65536

/* Where the bytes of a parsed key live. */
struct bw_key_buffer {
	u8 bytes[BW_HOST_ROOM + BW_LINE_MAX];
};

/*
 * An address, prefix, range, name or URL, with any "@@", and nothing else but blanks around it.
 * ADDRESS/digits is a prefix. A failure is for the caller to report, with bw_parse_error_text().
 */
enum bw_parse_error bw_parse_entry(const char *text, size_t len, struct bw_entry *entry,
				   struct bw_key_buffer *buffer);

struct bw_address {
	size_t len;			/* 4 or 16; 0 if there is none */
	u8 bytes[16];			/* in network order */
};

/* One address and nothing else, such as a client's. It leaves the message to the caller. */
bool bw_address_of_text(const char *text, struct bw_address *address);

/* Something to look up. A URL whose host is an address has both an address and a request. */
struct bw_question {
	bool has_address;
	bool has_request;
	struct bw_entry address;	/* a range of one */
	struct bw_request request;
};

/* An address or name, either with a port, or a URL. A prefix is refused. */
enum bw_parse_error bw_parse_question(const char *text, size_t len, struct bw_question *question,
				      struct bw_key_buffer *buffer);

/* Room for the text of any entry and its final zero. A request needs its len + 16 bytes. */
#define BW_TEXT_MAX (BLOOMWALL_MAX_KEY + 16)

/*
 * These end the text with a zero, and return its length. A range that is no prefix is written as
 * FIRST-LAST: bw_for_each_prefix() splits it.
 */
size_t bw_format_entry(const struct bw_entry *entry, char *to);
size_t bw_format_request(const struct bw_request *request, char *to);	/* a name, or a URL */

/* Takes the first prefix off a range, and returns whether any is left. A key is taken whole. */
bool bw_next_prefix(struct bw_entry *rest, struct bw_entry *prefix);

struct bw_prefix_walk {
	struct bw_entry rest;
	bool more;
};

static inline bool bw_prefix_step(struct bw_prefix_walk *walk, struct bw_entry *prefix)
{
	if (!walk->more)
		return false;
	walk->more = bw_next_prefix(&walk->rest, prefix);
	return true;
}

/* Sets *prefix to each of the fewest prefixes that make up a range, or once to a key. */
#define bw_for_each_prefix(prefix, entry) \
	for (struct bw_prefix_walk walk_ = { *(entry), true }; bw_prefix_step(&walk_, prefix);)

u64 bw_count_prefixes(const struct bw_entry *entry);

#endif
