/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The content that was loaded into one list. It is built once from the sections that
 * uapi/bloomwall.h describes, which are not trusted, and is never changed afterwards.
 */
#ifndef BLOOMWALL_CORE_SET_CONTENT_H
#define BLOOMWALL_CORE_SET_CONTENT_H

#include "core/util/entry.h"

/* In each array, index 0 is for entries and 1 for exceptions. An empty set is NULL. */
struct bw_content {
	struct bw_ipv4_set *ipv4[2];
	struct bw_ipv6_set *ipv6[2];
	struct bw_key_set *keys[2];
	struct bw_approx *approx;
	struct bloomwall_counts counts;
	bool excepts_urls;
	size_t bytes;
};

struct bw_content_builder;

struct bw_content_builder *bw_content_begin(void);
void bw_content_abort(struct bw_content_builder *builder);

int bw_content_feed(struct bw_content_builder *builder, unsigned int section, const u8 *records,
		    size_t len, const char **why);
int bw_content_finish(struct bw_content_builder *builder, struct bw_content *content,
		      const char **why);

void bw_content_destroy(struct bw_content *content);

/* One thing to look up. */
struct bw_item {
	enum bw_kind kind;
	union {
		u32 v4;
		struct bw_ip6 v6;
		const struct bw_request *request;
	};
};

enum bw_cover {
	BW_UNCOVERED,
	BW_COVERED,
	BW_EXCEPTED,	/* an exception covers it, whether or not an entry does */
};

/* Identifies the entry or exception that covers an item. */
union bw_found {
	unsigned int prefix_length;
	struct bw_key_match key;
};

bool bw_content_excepts(const struct bw_content *content, const struct bw_item *item);
enum bw_cover bw_content_lookup(const struct bw_content *content, const struct bw_item *item,
				union bw_found *found);

struct bw_entry bw_found_entry(const struct bw_item *item, const union bw_found *found,
			       enum bw_cover cover, u8 *buffer);

#endif
