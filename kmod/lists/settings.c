// SPDX-License-Identifier: GPL-2.0-only
#include <linux/in.h>
#include <linux/slab.h>

#include "core/util/local.h"
#include "core/util/prefix.h"
#include "lists/settings.h"
#include "netlink/message.h"

static const u8 item_sizes[BW_ARRAYS] = {
	[BW_INTERFACES] = sizeof(struct bloomwall_interface),
	[BW_PORTS] = sizeof(struct bloomwall_ports),
	[BW_CLIENTS ... BW_SPARED] = sizeof(struct bloomwall_prefix),
};

static const struct bw_settings defaults = { .action = BLOOMWALL_BLOCK, .mask = U32_MAX };

static const void *array_end(const struct bw_settings *settings, enum bw_array array)
{
	return settings->items + settings->ends[array];
}

static const void *array_start(const struct bw_settings *settings, enum bw_array array)
{
	return array_end(settings, array) - bw_array_size(settings, array);
}

static bool item_valid(enum bw_array array, const void *item)
{
	const struct bloomwall_interface *interface = item;
	const struct bloomwall_prefix *prefix = item;
	const struct bloomwall_ports *ports = item;

	if (array == BW_INTERFACES)
		return interface->name[0] && !interface->name[sizeof(interface->name) - 1];
	if (array == BW_PORTS)
		return (ports->protocol == IPPROTO_TCP || ports->protocol == IPPROTO_UDP) &&
		       ports->first <= ports->last;
	return (prefix->version == 4 && prefix->length <= 32) ||
	       (prefix->version == 6 && prefix->length <= 128);
}

int bw_settings_validate(struct nlattr **attrs, struct netlink_ext_ack *extack)
{
	int array, at;

	for (array = 0; array < BW_ARRAYS; array++) {
		const struct nlattr *attr = attrs[BLOOMWALL_A_INTERFACES + array];
		int size = item_sizes[array];

		if (!attr)
			continue;
		if (nla_len(attr) > BLOOMWALL_MAX_SETTINGS * size)
			return bw_refuse(extack, -E2BIG, "a setting may repeat at most 256 times");
		for (at = 0; at < nla_len(attr); at += size)
			if (at + size > nla_len(attr) || !item_valid(array, nla_data(attr) + at))
				return bw_refuse(extack, -EINVAL,
						 "an interface, port or prefix is malformed");
	}
	return 0;
}

static void merge_scalars(struct bw_settings *new, struct nlattr **attrs)
{
	if (attrs[BLOOMWALL_A_ACTION])
		new->action = nla_get_u8(attrs[BLOOMWALL_A_ACTION]);
	if (attrs[BLOOMWALL_A_MARK])
		new->mark = nla_get_u32(attrs[BLOOMWALL_A_MARK]);
	if (attrs[BLOOMWALL_A_MARK_MASK])
		new->mask = nla_get_u32(attrs[BLOOMWALL_A_MARK_MASK]);
	if (attrs[BLOOMWALL_A_SIDE])
		new->side = nla_get_u8(attrs[BLOOMWALL_A_SIDE]);
	if (attrs[BLOOMWALL_A_INVERT])
		new->invert = nla_get_u8(attrs[BLOOMWALL_A_INVERT]);
}

struct bw_settings *bw_settings_merge(struct bw_settings *old, struct nlattr **attrs)
{
	const struct bw_settings *base = old ?: &defaults;
	struct nlattr **arrays = attrs + BLOOMWALL_A_INTERFACES;
	struct bw_settings head, *new;
	unsigned int array, end = 0;

	memcpy(&head, base, sizeof(head));
	merge_scalars(&head, attrs);
	for (array = 0; array < BW_ARRAYS; array++) {
		end += arrays[array] ? nla_len(arrays[array]) : bw_array_size(base, array);
		head.ends[array] = end;
	}
	head.narrowed = head.ends[BW_EXCEPT_CLIENTS];
	head.size = sizeof(head) + end;

	new = kzalloc(head.size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (!new)
		return NULL;
	memcpy(new, &head, sizeof(head));
	for (array = 0; array < BW_ARRAYS; array++)
		memcpy((void *)array_start(new, array),
		       arrays[array] ? nla_data(arrays[array]) : array_start(base, array),
		       bw_array_size(new, array));

	if (old && old->size == new->size && !memcmp(old, new, new->size)) {
		kfree(new);
		return old;
	}
	return new;
}

int bw_settings_put(struct sk_buff *skb, const struct bw_settings *settings)
{
	int array;

	for (array = 0; array < BW_ARRAYS; array++)
		if (nla_put(skb, BLOOMWALL_A_INTERFACES + array, bw_array_size(settings, array),
			    array_start(settings, array)))
			return -EMSGSIZE;
	return nla_put_u8(skb, BLOOMWALL_A_ACTION, settings->action) ?:
	       nla_put_u32(skb, BLOOMWALL_A_MARK, settings->mark) ?:
	       nla_put_u32(skb, BLOOMWALL_A_MARK_MASK, settings->mask) ?:
	       nla_put_u8(skb, BLOOMWALL_A_SIDE, settings->side) ?:
	       nla_put_u8(skb, BLOOMWALL_A_INVERT, settings->invert);
}

static bool prefix_holds(const struct bloomwall_prefix *prefix, const struct bw_item *address)
{
	if (address->kind == BW_IPV4)
		return prefix->version == 4 &&
		       bw_prefix4(get_unaligned_be32(prefix->address), prefix->length).first ==
		       bw_prefix4(address->v4, prefix->length).first;
	return prefix->version == 6 &&
	       bw_ip6_equal(bw_prefix6(bw_ip6_load(prefix->address), prefix->length).first,
			    bw_prefix6(address->v6, prefix->length).first);
}

static bool item_holds(enum bw_array array, const void *item, const void *value)
{
	const struct bloomwall_ports *ports = item, *port = value;

	if (array == BW_INTERFACES)
		return !strncmp(item, value, sizeof(struct bloomwall_interface));
	if (array == BW_PORTS)
		return port->protocol == ports->protocol && port->first >= ports->first &&
		       port->first <= ports->last;
	return prefix_holds(item, value);
}

static bool array_holds(const struct bw_settings *settings, enum bw_array array, const void *value)
{
	const void *item = array_start(settings, array);

	for (; value && item < array_end(settings, array); item += item_sizes[array])
		if (item_holds(array, item, value))
			return true;
	return false;
}

static bool array_admits(const struct bw_settings *settings, enum bw_array array, const void *value)
{
	return !value || !bw_array_size(settings, array) || array_holds(settings, array, value);
}

bool bw_settings_admit(const struct bw_settings *settings, const struct bw_origin *origin)
{
	if (!settings->narrowed)
		return true;
	/*
	 * A local resolver asks on behalf of its clients, whose own questions were matched when they
	 * arrived. So its question passes if any client's would.
	 */
	if (origin->own_dns && (bw_array_size(settings, BW_CLIENTS) ||
				bw_array_size(settings, BW_EXCEPT_CLIENTS)))
		return settings->action == BLOOMWALL_ALLOW &&
		       array_admits(settings, BW_PORTS, origin->port);
	if (origin->own && bw_array_size(settings, BW_CLIENTS))
		return false;
	return (array_admits(settings, BW_INTERFACES, origin->interface) ||
		array_holds(settings, BW_INTERFACES, origin->vrf)) &&
	       array_admits(settings, BW_PORTS, origin->port) &&
	       array_admits(settings, BW_CLIENTS, origin->client) &&
	       !array_holds(settings, BW_EXCEPT_CLIENTS, origin->client) &&
	       !array_holds(settings, BW_EXCEPT_CLIENTS, origin->receiver);
}

bool bw_settings_spare(const struct bw_settings *settings, const struct bw_item *address)
{
	if (address->kind == BW_IPV4 ? bw_is_local4(address->v4) : bw_is_local6(address->v6))
		return true;
	return array_holds(settings, BW_SPARED, address);
}
