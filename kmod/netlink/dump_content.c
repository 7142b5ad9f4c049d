// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/approx.h"
#include "core/set/ipv4_set.h"
#include "core/set/ipv6_set.h"
#include "core/util/record.h"
#include "netlink/dump_content.h"
#include "netlink/message.h"

/* FILTER_BITS may be split between messages only at a multiple of this. */
#define BLOCK_SIZE_BYTES 64

static bool next4(const struct bw_ipv4_set *set, bool started, struct bw_range4 *range)
{
	if (!set || (started && range->last == U32_MAX))
		return false;
	return bw_ipv4_next(set, started ? range->last + 1 : 0, range);
}

static bool next6(const struct bw_ipv6_set *set, bool started, struct bw_range6 *range)
{
	if (!set || (started && (range->last.hi & range->last.lo) == U64_MAX))
		return false;
	return bw_ipv6_next(set, started ? bw_ip6_next(range->last) : (struct bw_ip6){}, range);
}

static bool next_entry(struct bw_dump *dump)
{
	const struct bw_content *content = &dump->loaded->content;
	struct bw_entry *entry = &dump->entry;
	bool except = dump->section >= BW_KINDS, started = dump->started;

	dump->started = true;
	entry->kind = dump->section % BW_KINDS;
	if (entry->kind == BW_IPV4)
		return next4(content->ipv4[except], started, &entry->v4);
	if (entry->kind == BW_IPV6)
		return next6(content->ipv6[except], started, &entry->v6);
	if (!content->keys[except])
		return false;
	if (!started)
		bw_keys_rewind(&dump->keys, content->keys[except]);
	return bw_keys_next(&dump->keys, &entry->key);
}

/* This and put_filter() return true if the section has more to send. */
static bool put_entries(struct bw_dump *dump, struct sk_buff *skb)
{
	while (dump->pending || next_entry(dump)) {
		size_t size = bw_record_size(&dump->entry);

		dump->pending = bw_records_room(skb) < size;
		if (dump->pending)
			return true;
		bw_record_write(&dump->entry, skb_put(skb, size));
	}
	return false;
}

static bool put_filter(struct bw_dump *dump, struct sk_buff *skb)
{
	const struct bw_approx *approx = dump->loaded->content.approx;
	const u8 *bytes;
	size_t len;

	if (!approx)
		return false;
	if (dump->section == BLOOMWALL_SECTION_FILTER) {
		len = bw_approx_header(approx, &bytes);
		skb_put_data(skb, bytes, len);
		return false;
	}
	len = bw_approx_bits(approx, dump->offset, &bytes);
	if (!len)
		return false;
	len = min_t(size_t, len, round_down(bw_records_room(skb), BLOCK_SIZE_BYTES));
	skb_put_data(skb, bytes, len);
	dump->offset += len;
	return true;
}

bool bw_dump_content(struct bw_dump *dump, struct sk_buff *skb)
{
	u8 *section = nla_data(__nla_reserve(skb, BLOOMWALL_A_SECTION, sizeof(u8)));
	struct nlattr *records = bw_records_start(skb);
	unsigned int empty = skb->len;

	while (skb->len == empty && dump->section < __BLOOMWALL_SECTION_COUNT) {
		*section = dump->section;
		if (dump->section < BLOOMWALL_SECTION_FILTER ? put_entries(dump, skb) :
							       put_filter(dump, skb))
			break;
		dump->section++;
		dump->started = false;
	}
	bw_records_end(skb, records);
	return nla_len(records);
}
