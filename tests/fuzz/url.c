// SPDX-License-Identifier: GPL-2.0-only
/* Canonical forms: of a URL in a packet, of an item to check, and of an entry. */
#include "core/set/key_set.h"
#include "fuzz/entries.h"

/* Whatever the room, it is never overrun, and the host is the same. */
static void check_room(const u8 *data, size_t size)
{
	u32 tight = BW_HOST_ROOM + 1 + size % 16, ample = BW_HOST_ROOM + 3 * size + 2;
	u8 *little = malloc(tight), *much = malloc(ample);
	struct bw_request cut = bw_canon_url(data, size, little, tight, NULL);
	struct bw_request whole = bw_canon_url(data, size, much, ample, NULL);

	assert(cut.host_len == whole.host_len && !memcmp(little, much, cut.host_len));
	free(little);
	free(much);
}

static void check_covers(struct bw_key key, const struct bw_request *request)
{
	struct bw_keys_builder *builder = bw_keys_begin();
	struct bw_key_match match;
	struct bw_key_set *set;

	assert(!bw_keys_add(builder, key));
	set = bw_keys_finish(builder);
	assert(bw_keys_match(set, request, &match));
	bw_keys_free(set);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct bw_key_buffer listed, asked;
	const char *text = (const char *)data;
	struct bw_question question;
	struct bw_entry entry;
	bool is_question = !bw_parse_question(text, size, &question, &asked);

	check_room(data, size);
	if (bw_parse_entry(text, size, &entry, &listed))
		return 0;
	check_entry(&entry);
	/* An entry covers the item that is spelt in the same way. */
	if (is_question && question.has_request && entry.kind == BW_KEY && !entry.exception)
		check_covers(entry.key, &question.request);
	return 0;
}
