// SPDX-License-Identifier: GPL-2.0-only
#include "core/set/candidates.h"
#include "entry/parts.h"
#include "entry/range.h"
#include "extras/shard/key.h"

/**
 * bw_shard_everywhere() - whether an entry must be stored on every node
 * @entry: the entry
 *
 * Return: true if it can match items with different shard keys.
 */
bool bw_shard_everywhere(const struct bw_entry *entry)
{
	struct bw_range6 range;

	if (entry->kind == BW_KEY)
		return *entry->key.bytes != '[' && bw_key_is_word(entry->key);
	range = bw_range_of(entry);
	return !bw_ip6_equal(range.first, range.last);
}

static void key_of_host(const u8 *bytes, u32 len, struct bw_shard_key *key)
{
	struct bw_request host = { bytes, len, len };

	if (*bytes == '[') {
		*(char *)mempcpy(key->text, bytes + 1, len - strlen("[].")) = '\0';
		return;
	}
	host.host_len = bw_label_end(&host, bw_label_end(&host, 0));
	host.len = host.host_len;
	bw_format_request(&host, key->text);
}

/**
 * bw_shard_key_of_entry() - compute the shard key of an entry
 * @entry: an entry for which bw_shard_everywhere() is false
 * @key: receives the key
 */
void bw_shard_key_of_entry(const struct bw_entry *entry, struct bw_shard_key *key)
{
	struct bw_entry address = *entry;

	address.exception = false;
	if (entry->kind == BW_KEY)
		key_of_host(entry->key.bytes, bw_key_host_len(entry->key), key);
	else
		bw_format_entry(&address, key->text);
}

/**
 * bw_shard_key_of_question() - compute the shard key of an item that is looked up
 * @question: the item
 * @key: receives the key
 */
void bw_shard_key_of_question(const struct bw_question *question, struct bw_shard_key *key)
{
	if (question->has_request)
		key_of_host(question->request.key, question->request.host_len, key);
	else
		bw_shard_key_of_entry(&question->address, key);
}
