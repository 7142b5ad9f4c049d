// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/approx.h"
#include "core/set/ipv4_index.h"
#include "core/set/ipv6_index.h"
#include "core/set/key_index.h"
#include "lists/match.h"

bool bw_query_begin(struct bw_query *query)
{
	const struct bw_snapshot *snapshot = query->snapshot;
	const struct bw_item *item = &query->item;
	struct bw_slots *candidates = &query->candidates;
	u64 any = 0;
	int i;

	*candidates = snapshot->unindexed[item->kind];
	if (item->kind == BW_KEY) {
		if (snapshot->keys)
			bw_key_index_lists(snapshot->keys, item->request, candidates);
	} else if (item->kind == BW_IPV4) {
		if (snapshot->ipv4 && bw_ipv4_index_has(snapshot->ipv4, item->v4))
			bw_ipv4_index_lists(snapshot->ipv4, item->v4, candidates);
	} else if (snapshot->ipv6 && bw_ipv6_index_has(snapshot->ipv6, item->v6)) {
		bw_ipv6_index_lists(snapshot->ipv6, item->v6, candidates);
	}

	query->added.slots[0] = (struct bw_slots){};
	query->added.slots[1] = (struct bw_slots){};
	query->added.found = NULL;
	if (snapshot->added[item->kind])
		bw_added_lookup(snapshot->added[item->kind], snapshot->generation, item,
				&query->added);
	for (i = 0; i < ARRAY_SIZE(candidates->words); i++) {
		candidates->words[i] |= query->added.slots[0].words[i];
		any |= candidates->words[i];
	}
	return any;
}

/* What was added beats what was loaded, and otherwise an exception wins. */
static enum bw_cover added_cover(const struct bw_added_cover *added, const struct bw_list *list)
{
	if (bw_slots_has(&added->slots[1], list->slot))
		return BW_EXCEPTED;
	return bw_slots_has(&added->slots[0], list->slot) ? BW_COVERED : BW_UNCOVERED;
}

struct bw_reason bw_query_reason(const struct bw_query *query, const struct bw_list *list)
{
	const struct bw_snapshot *snapshot = query->snapshot;
	union bw_found found[2];
	struct bw_added_cover added = { .found = found, .slot = list->slot };
	struct bw_reason reason = {};

	if (added_cover(&query->added, list))
		bw_added_lookup(snapshot->added[query->item.kind], snapshot->generation,
				&query->item, &added);
	reason.cover = added_cover(&added, list);
	reason.added = reason.cover;
	if (reason.added)
		reason.found = found[reason.cover == BW_EXCEPTED];
	else
		reason.cover = bw_content_lookup(&list->loaded->content, &query->item,
						 &reason.found);
	return reason;
}

bool bw_query_matches(const struct bw_query *query, const struct bw_list *list)
{
	const struct bw_item *item = &query->item;
	enum bw_cover cover = added_cover(&query->added, list) ?:
			      bw_content_lookup(&list->loaded->content, item, NULL);

	if (!list->settings->invert || item->kind == BW_KEY)
		return cover == BW_COVERED;
	return cover == BW_UNCOVERED && list->holds[item->kind] &&
	       !bw_settings_spare(list->settings, item);
}

/*
 * A datagram shares the fate of its first fragment. So a later one is allowed if the first may have
 * been, and a packet that hides its ports and flags is matched by any other list that it may meet.
 */
static bool takes_header_as_met(const struct bw_query *query, const struct bw_list *list)
{
	return list->settings->action == BLOOMWALL_ALLOW ? query->later_fragment : query->hidden;
}

static bool has_a_say(const struct bw_query *query, const struct bw_list *list)
{
	const struct bw_settings *settings = list->settings;

	switch (query->stage) {
	case BW_SOURCE:
	case BW_LATE_SOURCE:
		if (settings->side == BLOOMWALL_SIDE_DST ||
		    (settings->side == BLOOMWALL_SIDE_INBOUND && !query->syn &&
		     !takes_header_as_met(query, list)))
			return false;
		return settings->action == BLOOMWALL_ALLOW ||
		       bw_list_judges_late(list) == (query->stage == BW_LATE_SOURCE);
	case BW_MARK_DESTINATION:
	case BW_DESTINATION:
		if (settings->action == BLOOMWALL_MARK && query->stage == BW_DESTINATION)
			return false;
		return settings->side == BLOOMWALL_SIDE_BOTH || settings->side == BLOOMWALL_SIDE_DST;
	default:
		return true;
	}
}

static bool applies(const struct bw_query *query, const struct bw_list *list)
{
	struct bw_origin origin = query->origin;

	if (unlikely(query->ignore_blocking) && bw_list_blocks(list))
		return false;
	if (takes_header_as_met(query, list))
		origin.port = NULL;
	/* An allow list says the same at both stages for sources, and only one knows the receiver. */
	if (list->settings->action == BLOOMWALL_ALLOW)
		origin.receiver = NULL;
	return has_a_say(query, list) && bw_settings_admit(list->settings, &origin) &&
	       (query->ignore_pause || !bw_list_paused(list));
}

/* A stronger list is heeded at two stages, to cancel a weaker one, but counted at one. */
static bool counts(const struct bw_query *query, const struct bw_list *list)
{
	if (query->stage == BW_MARK_DESTINATION)
		return list->settings->action == BLOOMWALL_MARK;
	return query->stage != BW_LATE_SOURCE || list->settings->action != BLOOMWALL_ALLOW;
}

const struct bw_list *bw_query_decide(const struct bw_query *query,
				      void (*hit)(const struct bw_query *, const struct bw_list *))
{
	const struct bw_list *list, *decider = NULL;

	bw_for_each_list(list, query->snapshot) {
		if (!bw_slots_has(&query->candidates, list->slot) ||
		    (decider && list->settings->action != BLOOMWALL_LOG) ||
		    !applies(query, list) || !bw_query_matches(query, list))
			continue;
		decider = decider ?: list;
		if (hit && counts(query, list))
			hit(query, list);
	}
	return decider;
}

static bool any_below(const struct bw_query *query, const struct bw_list *list, bool exception)
{
	struct bw_key host = { query->item.request->key, query->item.request->host_len };
	struct bw_added *added = query->snapshot->added[BW_KEY];
	const struct bw_content *content = &list->loaded->content;

	return (content->keys[exception] && bw_keys_any_below(content->keys[exception], host)) ||
	       (added && bw_added_any_below(added, list->slot, exception, host)) ||
	       (!exception && content->approx && bw_approx_holds_names(content->approx));
}

/* An allow list could also cover what is below from above, but for an exact exception. */
static bool allows_below(const struct bw_query *query, const struct bw_list *list)
{
	return any_below(query, list, false) || bw_query_reason(query, list).cover == BW_EXCEPTED;
}

static bool blocks_all_below(const struct bw_query *query, const struct bw_list *list)
{
	struct bw_reason reason = bw_query_reason(query, list);

	return reason.cover == BW_COVERED && !reason.found.key.exact &&
	       !any_below(query, list, true);
}

bool bw_query_may_pass_below(const struct bw_query *query)
{
	const struct bw_list *list;

	bw_for_each_list(list, query->snapshot) {
		if (!list->holds[BW_KEY] || !applies(query, list))
			continue;
		if (list->settings->action == BLOOMWALL_ALLOW && allows_below(query, list))
			return true;
		if (bw_list_blocks(list) && bw_slots_has(&query->candidates, list->slot) &&
		    blocks_all_below(query, list))
			return false;
	}
	return true;
}
