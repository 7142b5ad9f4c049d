// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/approx.h"
#include "core/set/content.h"
#include "core/set/ipv4_set.h"
#include "core/set/ipv6_set.h"
#include "core/set/key_set.h"
#include "core/util/key.h"
#include "core/util/prefix.h"

static bool has4(const struct bw_ipv4_set *set, u32 address, union bw_found *found)
{
	struct bw_range4 range;

	if (!set || !bw_ipv4_has(set, address))
		return false;
	if (found && bw_ipv4_next(set, address, &range))
		found->prefix_length = bw_widest4(range, address);
	return true;
}

static bool has6(const struct bw_ipv6_set *set, struct bw_ip6 address, union bw_found *found)
{
	struct bw_range6 range;

	if (!set || !bw_ipv6_has(set, address))
		return false;
	if (found && bw_ipv6_next(set, address, &range))
		found->prefix_length = bw_widest6(&range, address);
	return true;
}

static bool exactly_covers(const struct bw_content *content, bool except,
			   const struct bw_item *item, union bw_found *found)
{
	struct bw_key_match match;

	if (item->kind == BW_IPV4)
		return has4(content->ipv4[except], item->v4, found);
	if (item->kind == BW_IPV6)
		return has6(content->ipv6[except], item->v6, found);
	return content->keys[except] &&
	       bw_keys_match(content->keys[except], item->request, found ? &found->key : &match);
}

static bool filter_covers(const struct bw_approx *approx, const struct bw_item *item,
			  union bw_found *found)
{
	if (item->kind == BW_KEY)
		return bw_approx_match(approx, item->request, &found->key);
	found->prefix_length = 128;
	return item->kind == BW_IPV6 && bw_approx_has6(approx, item->v6);
}

/**
 * bw_content_excepts() - look up an item in a list's loaded exceptions
 * @content: the list's content
 * @item: the item
 *
 * Return: true if an exception covers it.
 */
bool bw_content_excepts(const struct bw_content *content, const struct bw_item *item)
{
	return exactly_covers(content, true, item, NULL);
}

/**
 * bw_content_lookup() - look up an item in the loaded content of a list
 * @content: the loaded content of a list
 * @item: the address or request to look up
 * @found: receives the entry or exception that covers the item; it may be NULL, which makes the
 *   lookup of an address faster
 *
 * Return: whether an exception, an entry or nothing covers the item.
 */
enum bw_cover bw_content_lookup(const struct bw_content *content, const struct bw_item *item,
				union bw_found *found)
{
	union bw_found unused;

	if (exactly_covers(content, true, item, found))
		return BW_EXCEPTED;
	if (exactly_covers(content, false, item, found) ||
	    (content->approx && filter_covers(content->approx, item, found ?: &unused)))
		return BW_COVERED;
	return BW_UNCOVERED;
}

/**
 * bw_found_entry() - reconstruct the entry or exception that a lookup found
 * @item: the item that was looked up
 * @found: the details from the lookup
 * @cover: the result of the lookup
 * @buffer: receives the key of a name or URL, and has room for the request's length plus 1 byte
 *
 * Return: the entry.
 */
struct bw_entry bw_found_entry(const struct bw_item *item, const union bw_found *found,
			       enum bw_cover cover, u8 *buffer)
{
	struct bw_entry entry = { .kind = item->kind, .exception = cover == BW_EXCEPTED };

	if (item->kind == BW_IPV4)
		entry.v4 = bw_prefix4(item->v4, found->prefix_length);
	else if (item->kind == BW_IPV6)
		entry.v6 = bw_prefix6(item->v6, found->prefix_length);
	else
		entry.key = bw_key_matched(item->request, &found->key, buffer);
	return entry;
}
