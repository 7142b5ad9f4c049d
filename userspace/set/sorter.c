// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sys/queue.h>

#include "set/readahead.h"
#include "set/sortbuf.h"
#include "set/sorter.h"

#define STEP_MIN (32 << 10)
#define FAN_IN_MIN 8
#define FAN_IN_MAX 1024

struct bw_sorter {
	struct bw_sortbufs buffers;
	size_t allowance;		/* bytes left before memory is checked again */

	struct bw_spool spool;
	u64 runs;

	/*
	 * The buffers that a thread is writing as a run. It owns them and the spool until joined.
	 */
	struct bw_sortbufs leaving;
	size_t leaving_size;		/* 0 if there are none */
	size_t leaving_promised;
	pthread_t thread;
	int thread_error;

	bool filling;
	struct bw_merger *walk;
	struct bw_readahead *ahead;		/* of the walk, if that reads the spool */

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

/* Waits until the thread has finished writing to the spool. */
static int settle(struct bw_sorter *sorter)
{
	if (sorter->leaving_size)
		pthread_join(sorter->thread, NULL);
	sorter->leaving_size = 0;
	sorter->leaving_promised = 0;
	return sorter->thread_error;
}

static void end_walk(struct bw_sorter *sorter)
{
	bw_readahead_free(sorter->ahead);
	bw_merger_free(sorter->walk);
	sorter->ahead = NULL;
	sorter->walk = NULL;
}

void bw_sorter_free(struct bw_sorter *sorter)
{
	if (!sorter)
		return;
	if (sorter->filling)
		LIST_REMOVE(sorter, link);
	settle(sorter);
	end_walk(sorter);
	bw_sortbufs_release(&sorter->buffers);
	bw_spool_release(&sorter->spool);
	free(sorter);
}

/* Runs are never smaller than this, even if no memory is free. */
static size_t smallest_part(void)
{
	return max_t(u64, bw_memory_bound() / 64, 256 << 10);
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

static int spill(struct bw_sorter *sorter)
{
	sorter->allowance = 0;
	sorter->runs++;
	return settle(sorter) ?: bw_sortbufs_write(&sorter->buffers, &sorter->spool);
}

static void *write_leaving(void *context)
{
	struct bw_sorter *sorter = context;

	sorter->thread_error = bw_sortbufs_write(&sorter->leaving, &sorter->spool);
	return NULL;
}

static int spill_aside(struct bw_sorter *sorter)
{
	if (settle(sorter))
		return -1;
	sorter->leaving = sorter->buffers;
	if (pthread_create(&sorter->thread, NULL, write_leaving, sorter))
		return spill(sorter);
	sorter->leaving_size = bw_sortbufs_size(&sorter->buffers);
	sorter->leaving_promised = bw_sortbufs_untouched(&sorter->buffers);
	sorter->buffers = (struct bw_sortbufs){};
	sorter->runs++;
	return 0;
}

static s64 unpromised_room(void)
{
	/*
	 * A margin: memory use changes between two checks, and the kernel's count is a little late.
	 */
	s64 room = bw_memory_room() - (1 << 20) - bw_memory_bound() / 64;
	s64 unused = bw_memory_bound();
	struct bw_sorter *sorter;

	LIST_FOREACH(sorter, &filling, link) {
		room -= bw_sortbufs_untouched(&sorter->buffers) + sorter->allowance +
			sorter->leaving_promised;
		unused -= bw_sortbufs_size(&sorter->buffers) + sorter->leaving_size;
	}
	return min(room, unused);
}

/* Returns the sorter that is being written, or else the largest that can fill a run. */
static struct bw_sorter *next_to_shrink(void)
{
	struct bw_sorter *sorter, *largest = NULL;
	size_t most = smallest_part();

	LIST_FOREACH(sorter, &filling, link) {
		if (sorter->leaving_size)
			return sorter;
		if (bw_sortbufs_size(&sorter->buffers) >= most) {
			largest = sorter;
			most = bw_sortbufs_size(&sorter->buffers);
		}
	}
	return largest;
}

int bw_sorters_make_room(u64 bytes)
{
	while (unpromised_room() < (s64)bytes) {
		struct bw_sorter *sorter = next_to_shrink();

		if (!sorter)
			return 0;
		if (sorter->leaving_size ? settle(sorter) : spill(sorter))
			return -1;
	}
	return 1;
}

/* Once it is known not to fit, a sorter fills one half of its share while the other is written. */
static bool is_half_full(const struct bw_sorter *sorter)
{
	s64 size = bw_sortbufs_size(&sorter->buffers);

	return sorter->runs && size >= (s64)smallest_part() &&
	       size >= unpromised_room() + (s64)sorter->leaving_size;
}

static int grow(struct bw_sorter *sorter, struct bw_sortbuf *buffer)
{
	size_t step;

	if (is_half_full(sorter) && spill_aside(sorter))
		return -1;
	step = min_t(u64, bw_sortbufs_size(&sorter->buffers) / 2, bw_memory_bound() / 64);
	step = max_t(size_t, step, STEP_MIN);
	if (bw_sorters_make_room(2 * step) < 0)
		return -1;
	sorter->allowance = step;
	return bw_region_grow(&buffer->items, buffer->used + step);
}

/* Room for an item that takes len bytes now, and more when it is sorted. */
static inline u8 *place(struct bw_sorter *sorter, struct bw_sortbuf *buffer, size_t len,
			size_t more)
{
	if ((sorter->allowance < len + more || buffer->used + len + more > buffer->items.size) &&
	    grow(sorter, buffer))
		return NULL;
	sorter->allowance -= len + more;
	buffer->count++;
	buffer->used += len;
	return buffer->items.bytes + buffer->used - len;
}

int bw_sorter_add(struct bw_sorter *sorter, struct bw_key code)
{
	u8 *to = place(sorter, &sorter->buffers.strings, 2 + code.len, sizeof(struct bw_string));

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
	to = (u32 *)place(sorter, &sorter->buffers.numbers, sizeof(*to), sizeof(*to));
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
		error = bw_merger_write(merge_runs(&sorter->spool, &end, fan_in), &merged);
	bw_spool_release(&sorter->spool);
	sorter->spool = merged;
	return error;
}

/* Up to four sorters are walked at once, while others fill. */
static int reduce_runs(struct bw_sorter *sorter)
{
	s64 ahead = bw_readahead_bytes(), fan_in = min_t(u64, sorter->runs, FAN_IN_MAX);

	if (bw_sorters_make_room(4 * (ahead + fan_in * BW_RUN_BUFFER)) < 0)
		return -1;
	fan_in = (unpromised_room() / 4 - ahead) / BW_RUN_BUFFER;
	fan_in = max_t(s64, min_t(s64, fan_in, FAN_IN_MAX), FAN_IN_MIN);
	while (sorter->runs > (u64)fan_in) {
		if (merge_groups(sorter, fan_in))
			return -1;
	}
	return 0;
}

/* What stays in memory now cannot be written later, so it must leave room for more. */
static int stop_filling(struct bw_sorter *sorter)
{
	bool stays = !sorter->runs && (bw_sortbufs_size(&sorter->buffers) < smallest_part() ||
				       unpromised_room() > (s64)bw_memory_bound() / 4);

	LIST_REMOVE(sorter, link);
	sorter->filling = false;
	return stays ? bw_sortbufs_sort(&sorter->buffers) : spill(sorter) ?: reduce_runs(sorter);
}

int bw_sorter_rewind(struct bw_sorter *sorter)
{
	u64 end;

	if (sorter->filling && stop_filling(sorter))
		return -1;
	end = sorter->spool.size;
	end_walk(sorter);
	sorter->walk = sorter->runs ? merge_runs(&sorter->spool, &end, sorter->runs) :
				      bw_sortbufs_merge(&sorter->buffers);
	if (sorter->walk && sorter->runs)
		sorter->ahead = bw_readahead_new(sorter->walk);
	return sorter->walk ? 0 : -1;
}

int bw_sorter_next(struct bw_sorter *sorter, struct bw_key *code, u64 *count)
{
	return sorter->ahead ? bw_readahead_next(sorter->ahead, code, count) :
			       bw_merger_next(sorter->walk, code, count);
}
