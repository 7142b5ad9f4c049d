// SPDX-License-Identifier: GPL-2.0-only
/*
 * A load as the kernel reads it. The input is DATA messages: a section (1 byte), a length (2 bytes,
 * little-endian) and records. Each entry of a list that is accepted must then be found in it, and
 * through the indexes that it shares with a second copy of itself.
 */
#include <assert.h>

#include "core/set/ipv4_index.h"
#include "core/set/ipv6_index.h"
#include "core/set/key_index.h"
#include "core/util/key.h"
#include "core/util/record.h"
#include "fuzz/items.h"

#define HEAD 3
#define LAST_SLOT (BLOOMWALL_MAX_LISTS - 1)

struct message {
	unsigned int section;
	const u8 *records;
	size_t len;
};

struct loaded {
	struct bw_content content;
	struct bw_ipv4_index *ipv4;
	struct bw_ipv6_index *ipv6;
	struct bw_key_index *keys;
};

static bool next_message(const u8 **data, const u8 *end, struct message *message)
{
	if (end - *data < HEAD)
		return false;
	*message = (struct message){ **data, *data + HEAD,
				     min_t(size_t, get_unaligned_le16(*data + 1), end - *data - HEAD) };
	*data += HEAD + message->len;
	return true;
}

static bool build(const u8 *data, const u8 *end, struct bw_content *content)
{
	struct bw_content_builder *builder = bw_content_begin();
	const char *why = NULL;
	struct message message;
	int error = 0;

	while (!error && next_message(&data, end, &message)) {
		u8 *records = memcpy(malloc(message.len), message.records, message.len);
		struct bw_entry entry;
		u64 milliseconds;

		assert(bw_added_read(records, message.len, &entry, &milliseconds) <= (int)message.len);
		error = bw_content_feed(builder, message.section, records, message.len, &why);
		free(records);
	}
	if (error)
		bw_content_abort(builder);
	else
		error = bw_content_finish(builder, content, &why);
	assert(!error || error == -ENOMEM || why);
	return !error;
}

static void index_twice(struct loaded *loaded)
{
	const struct bw_content *content = &loaded->content;
	const struct bw_ipv4_set *ipv4[] = { content->ipv4[0], [LAST_SLOT] = content->ipv4[0] };
	const struct bw_ipv6_set *ipv6[] = { content->ipv6[0], [LAST_SLOT] = content->ipv6[0] };
	const struct bw_key_set *keys[] = { content->keys[0], [LAST_SLOT] = content->keys[0] };

	loaded->ipv4 = *ipv4 ? bw_ipv4_index_build(ipv4) : NULL;
	loaded->ipv6 = *ipv6 ? bw_ipv6_index_build(ipv6) : NULL;
	loaded->keys = *keys ? bw_key_index_build(keys) : NULL;
}

static void find_entry(const struct loaded *loaded, const struct bw_entry *entry)
{
	struct bw_item item = { .kind = entry->kind };
	struct bw_request request;
	struct bw_slots slots = {};
	union bw_found found;

	if (entry->kind == BW_IPV4) {
		item.v4 = entry->v4.last;
		if (!entry->exception)
			bw_merged_lists(&loaded->ipv4->merged,
					bw_ipv4_index_groups(loaded->ipv4, item.v4), &slots);
	} else if (entry->kind == BW_IPV6) {
		item.v6 = entry->v6.last;
		if (!entry->exception)
			bw_merged_lists(&loaded->ipv6->merged,
					bw_ipv6_index_groups(loaded->ipv6, item.v6), &slots);
	} else {
		request = (struct bw_request){ entry->key.bytes, bw_key_host_len(entry->key),
					       entry->key.len };
		request.len -= request.key[request.len - 1] == BLOOMWALL_KEY_EXACT;
		item.request = &request;
		if (!entry->exception)
			bw_key_index_lists(loaded->keys, bw_key_index_lanes(loaded->keys, &request),
					   &slots);
	}
	assert(bw_content_lookup(&loaded->content, &item, &found) >=
	       (entry->exception ? BW_EXCEPTED : BW_COVERED));
	assert(entry->exception || (bw_slots_has(&slots, 0) && bw_slots_has(&slots, LAST_SLOT)));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const u8 *end = data + size;
	struct loaded loaded = {};
	struct message message;
	struct bw_entry entry;
	union bw_found found;

	if (!build(data, end, &loaded.content))
		return 0;
	index_twice(&loaded);
	while (next_message(&data, end, &message) && message.section < BLOOMWALL_SECTION_FILTER) {
		for (size_t at = 0; at < message.len;) {
			at += bw_record_read(message.section, message.records + at, message.len - at,
					     &entry);
			find_entry(&loaded, &entry);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(items); i++) {
		struct bw_item item = item_at(i);

		bw_content_lookup(&loaded.content, &item, &found);
	}
	bw_ipv4_index_free(loaded.ipv4);
	bw_ipv6_index_free(loaded.ipv6);
	bw_key_index_free(loaded.keys);
	bw_content_destroy(&loaded.content);
	return 0;
}
