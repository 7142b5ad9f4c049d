// SPDX-License-Identifier: GPL-2.0-only
#include <sys/queue.h>

#include "set/memory.h"
#include "set/runs.h"
#include "set/sorter.h"

#define STEP_MIN (32 << 10)
#define FAN_IN_MIN 8
#define FAN_IN_MAX 1024

/* Items as they came, and then the array that sorting them makes. */
struct pile {
	struct bw_region items, sorted;
	size_t used, count;
};

struct bw_sorter {
	struct pile numbers;		/* single IPv4 addresses */
	struct pile strings;		/* all other codes, as the records of struct bw_string */
	size_t allowance;		/* how much more it may take before it looks again */

	struct bw_spool spool;
	u64 runs;

	bool filling;
	struct bw_merger *walk;

	LIST_ENTRY(bw_sorter) link;
};

static LIST_HEAD(, bw_sorter) filling;

struct bw_sorter *bw_sorter_new(void)
{
	struct bw_sorter *sorter = bw_memory_new(sizeof(*sorter));

	if (sorter) {
		sorter->filling = true;
		LIST_INSERT_HEAD(&filling, sorter, link);
	}
	return sorter;
}

static void empty_pile(struct pile *pile)
{
	bw_region_release(&pile->items);
	bw_region_release(&pile->sorted);
	*pile = (struct pile){};
}

void bw_sorter_free(struct bw_sorter *sorter)
{
	if (!sorter)
		return;
	if (sorter->filling)
		LIST_REMOVE(sorter, link);
	bw_merger_free(sorter->walk);
	empty_pile(&sorter->numbers);
	empty_pile(&sorter->strings);
	bw_spool_release(&sorter->spool);
	free(sorter);
}

static size_t sorting_size(const struct bw_sorter *sorter)
{
	return sorter->numbers.used + sorter->strings.count * sizeof(struct bw_string);
}

static size_t whole_size(const struct bw_sorter *sorter)
{
	return sorter->numbers.used + sorter->strings.used + sorting_size(sorter);
}

/* Even with no room at all, parts are not made smaller than this. */
static size_t smallest_part(void)
{
	return max_t(u64, bw_memory_bound() / 64, 256 << 10);
}

static int sort_piles(struct bw_sorter *sorter)
{
	struct pile *numbers = &sorter->numbers, *strings = &sorter->strings;
	const u8 *record = strings->items.bytes;
	struct bw_string *index;

	if (bw_region_grow(&numbers->sorted, numbers->used))
		return -1;
	bw_radix_numbers((u32 *)numbers->items.bytes, (u32 *)numbers->sorted.bytes, numbers->count);
	bw_region_release(&numbers->items);

	if (bw_region_grow(&strings->sorted, strings->count * sizeof(*index)))
		return -1;
	index = (struct bw_string *)strings->sorted.bytes;
	for (size_t i = 0; i < strings->count; i++) {
		index[i].record = record;
		record += 2 + get_unaligned_le16(record);
	}
	bw_radix_strings(index, strings->count);
	return 0;
}

static struct bw_merger *merge_piles(const struct bw_sorter *sorter)
{
	const struct pile *numbers = &sorter->numbers, *strings = &sorter->strings;
	struct bw_merger *merger = bw_merger_new(2);

	if (merger && numbers->count)
		bw_merger_add_numbers(merger, (u32 *)numbers->sorted.bytes, numbers->count);
	if (merger && strings->count)
		bw_merger_add_strings(merger, (struct bw_string *)strings->sorted.bytes,
				      strings->count);
	return merger;
}

static struct bw_merger *merge_runs(const struct bw_spool *spool, u64 *end, size_t runs)
{
	struct bw_merger *merger = bw_merger_new(runs);

	while (merger && runs-- && *end) {
		if (bw_merger_add_spooled(merger, spool, end)) {
			bw_merger_free(merger);
			return NULL;
		}
	}
	return merger;
}

static int write_run(struct bw_merger *merger, struct bw_spool *spool)
{
	int error = merger ? bw_merger_write(merger, spool) : -1;

	bw_merger_free(merger);
	return error;
}

static int spill(struct bw_sorter *sorter)
{
	int error = sort_piles(sorter) ?: write_run(merge_piles(sorter), &sorter->spool);

	empty_pile(&sorter->numbers);
	empty_pile(&sorter->strings);
	sorter->allowance = 0;
	sorter->runs++;
	return error;
}

/* What a sorter will come to take, but has not touched yet. */
static size_t promised(const struct bw_sorter *sorter)
{
	const struct pile *numbers = &sorter->numbers, *strings = &sorter->strings;

	return sorting_size(sorter) + sorter->allowance + numbers->items.size - numbers->used +
	       strings->items.size - strings->used;
}

static s64 unpromised_room(void)
{
	/* Buffers come and go between two looks, and the kernel's count lags a little. */
	s64 room = bw_memory_room() - (1 << 20) - bw_memory_bound() / 64;
	s64 unused = bw_memory_bound();
	struct bw_sorter *sorter;

	LIST_FOREACH(sorter, &filling, link) {
		room -= promised(sorter);
		unused -= whole_size(sorter);
	}
	return min(room, unused);
}

int bw_sorters_make_room(u64 bytes)
{
	while (unpromised_room() < (s64)bytes) {
		struct bw_sorter *sorter, *largest = NULL;

		LIST_FOREACH(sorter, &filling, link) {
			if (whole_size(sorter) >= (largest ? whole_size(largest) : smallest_part()))
				largest = sorter;
		}
		if (!largest)
			return 0;
		if (spill(largest))
			return -1;
	}
	return 1;
}

static int grow(struct bw_sorter *sorter, struct pile *pile)
{
	size_t step = min_t(u64, whole_size(sorter) / 2, bw_memory_bound() / 64);

	step = max_t(size_t, step, STEP_MIN);
	if (bw_sorters_make_room(2 * step) < 0)
		return -1;
	sorter->allowance = step;
	return bw_region_grow(&pile->items, pile->used + step);
}

/* Room for an item that takes len bytes now, and more when it is sorted. */
static inline u8 *place(struct bw_sorter *sorter, struct pile *pile, size_t len, size_t more)
{
	if ((sorter->allowance < len + more || pile->used + len + more > pile->items.size) &&
	    grow(sorter, pile))
		return NULL;
	sorter->allowance -= len + more;
	pile->count++;
	pile->used += len;
	return pile->items.bytes + pile->used - len;
}

int bw_sorter_add(struct bw_sorter *sorter, struct bw_key code)
{
	u8 *to = place(sorter, &sorter->strings, 2 + code.len, sizeof(struct bw_string));

	if (!to)
		return -1;
	put_unaligned_le16(code.len, to);
	memcpy(to + 2, code.bytes, code.len);
	return 0;
}

static int add_encoded(struct bw_sorter *sorter, const struct bw_entry *entry)
{
	u8 code[BW_CODE_MAX];

	return bw_sorter_add(sorter, (struct bw_key){ code, bw_encode(entry, code) });
}

int bw_sorter_add_entry(struct bw_sorter *sorter, const struct bw_entry *entry)
{
	u32 *to;

	if (bw_section_of(entry) != BLOOMWALL_SECTION_IPV4 || entry->v4.first != entry->v4.last)
		return add_encoded(sorter, entry);
	to = (u32 *)place(sorter, &sorter->numbers, sizeof(*to), sizeof(*to));
	if (!to)
		return -1;
	*to = entry->v4.first;
	return 0;
}

static int merge_groups(struct bw_sorter *sorter, size_t fan_in)
{
	struct bw_spool merged = {};
	u64 end = sorter->spool.size;
	int error = 0;

	for (sorter->runs = 0; end && !error; sorter->runs++)
		error = write_run(merge_runs(&sorter->spool, &end, fan_in), &merged);
	bw_spool_release(&sorter->spool);
	sorter->spool = merged;
	return error;
}

/* Up to four sorters are walked at once, while others fill. */
static int reduce_runs(struct bw_sorter *sorter)
{
	s64 fan_in;

	if (bw_sorters_make_room(4 * min_t(u64, sorter->runs, FAN_IN_MAX) * BW_RUN_BUFFER) < 0)
		return -1;
	fan_in = unpromised_room() / 4 / BW_RUN_BUFFER;
	fan_in = max_t(s64, min_t(s64, fan_in, FAN_IN_MAX), FAN_IN_MIN);
	while (sorter->runs > (u64)fan_in) {
		if (merge_groups(sorter, fan_in))
			return -1;
	}
	return 0;
}

/* What stays in memory now can never leave it, so it must leave room for what comes after. */
static int stop_filling(struct bw_sorter *sorter)
{
	bool stays = !sorter->runs && (whole_size(sorter) < smallest_part() ||
				       unpromised_room() > (s64)bw_memory_bound() / 4);

	LIST_REMOVE(sorter, link);
	sorter->filling = false;
	return stays ? sort_piles(sorter) : spill(sorter) ?: reduce_runs(sorter);
}

int bw_sorter_rewind(struct bw_sorter *sorter)
{
	u64 end;

	if (sorter->filling && stop_filling(sorter))
		return -1;
	end = sorter->spool.size;
	bw_merger_free(sorter->walk);
	sorter->walk = sorter->runs ? merge_runs(&sorter->spool, &end, sorter->runs) :
				      merge_piles(sorter);
	return sorter->walk ? 0 : -1;
}

int bw_sorter_next(struct bw_sorter *sorter, struct bw_key *code, u64 *count)
{
	return bw_merger_next(sorter->walk, code, count);
}
