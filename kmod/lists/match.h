/* SPDX-License-Identifier: GPL-2.0-only */
/* Which lists match an item, and which of them decides: for packets and CHECK alike. */
#ifndef BLOOMWALL_LISTS_MATCH_H
#define BLOOMWALL_LISTS_MATCH_H

#include "lists/added.h"
#include "lists/snapshot.h"
#include "packet/packet.h"

/* What the item is to the packet, and where that is being judged. */
enum bw_stage {
	BW_SOURCE,
	BW_LATE_SOURCE,		/* see bw_list_judges_late() */
	BW_MARK_DESTINATION,	/* before routing */
	BW_DESTINATION,		/* after the filter chains */
	BW_ANYWHERE,		/* a request, or an item that is in no packet */
};

struct bw_query {
	const struct bw_snapshot *snapshot;
	struct bw_item item;

	/* From bw_query_begin(). */
	struct bw_slots candidates;
	struct bw_added_cover added;

	enum bw_stage stage;
	struct bw_origin origin;
	bool syn;
	bool later_fragment;
	bool hidden;		/* as in struct bw_packet */
	bool ignore_pause;
	bool ignore_blocking;	/* lists that block or drop do not apply */

	/* For bw_watch_report(). */
	const struct bw_packet *packet;
	enum bloomwall_seen_in seen_in;
};

/* Why a list covers an item, or does not. */
struct bw_reason {
	enum bw_cover cover;
	bool added;
	union bw_found found;
};

/* Takes snapshot and item, and finds the candidates. False if no list can match. */
bool bw_query_begin(struct bw_query *query);

struct bw_reason bw_query_reason(const struct bw_query *query, const struct bw_list *list);

/* Whether a list's content matches, whatever the traffic that it is narrowed to. */
bool bw_query_matches(const struct bw_query *query, const struct bw_list *list);

/*
 * The list that decides, or NULL. If hit is given, it is called for that list and each matching
 * log list, unless another stage has that to do.
 */
const struct bw_list *bw_query_decide(const struct bw_query *query,
				      void (*hit)(const struct bw_query *, const struct bw_list *));

/* The query is for a name that is blocked. */
bool bw_query_may_pass_below(const struct bw_query *query);

static inline bool bw_list_blocks(const struct bw_list *list)
{
	return list && (list->settings->action == BLOOMWALL_DROP ||
			list->settings->action == BLOOMWALL_BLOCK);
}

static inline bool bw_is_address_size(size_t len)
{
	return len == sizeof(u32) || len == sizeof(struct bw_ip6);
}

/* From bytes in network order. */
static inline struct bw_item bw_address_item(const void *bytes, size_t len)
{
	if (len == sizeof(u32))
		return (struct bw_item){ .kind = BW_IPV4, .v4 = get_unaligned_be32(bytes) };
	return (struct bw_item){ .kind = BW_IPV6, .v6 = bw_ip6_load(bytes) };
}

#endif
