// SPDX-License-Identifier: GPL-2.0-only
#include "bloom/seen.h"
#include "core/util/mem.h"
#include "util/util.h"

static void put(struct bw_seen *seen, u64 hash)
{
	size_t at = hash & (seen->room - 1);

	while (seen->slots[at] && seen->slots[at] != hash)
		at = (at + 1) & (seen->room - 1);
	seen->count += seen->slots[at] != hash;
	seen->slots[at] = hash;
}

static int grow(struct bw_seen *seen)
{
	struct bw_seen larger = { .room = seen->room * 2 ?: 64 };

	larger.slots = bw_alloc(larger.room * sizeof(u64));
	if (!larger.slots)
		return bw_error("out of memory");
	for (size_t i = 0; i < seen->room; i++)
		if (seen->slots[i])
			put(&larger, seen->slots[i]);
	bw_seen_clear(seen);
	*seen = larger;
	return 0;
}

int bw_seen_add(struct bw_seen *seen, const u64 *hashes, size_t count)
{
	while (seen->count + count > seen->room / 4 * 3)
		if (grow(seen))
			return -1;
	for (size_t i = 0; i < count; i++)
		prefetch(&seen->slots[hashes[i] & (seen->room - 1)]);
	for (size_t i = 0; i < count; i++)
		put(seen, hashes[i]);
	return 0;
}

void bw_seen_clear(struct bw_seen *seen)
{
	bw_free(seen->slots, seen->room * sizeof(u64));
	*seen = (struct bw_seen){};
}
