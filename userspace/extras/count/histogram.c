// SPDX-License-Identifier: GPL-2.0-only
/* An entry's count is its count in the sorter, plus its two-bit counter if it has one. */
#include "extras/count/dense.h"
#include "extras/count/histogram.h"
#include "set/sorter.h"
#include "util/memory.h"

#define WAITING_MAX 32

struct bw_histogram {
	struct bw_sorter *sorter;
	u64 most;
	u32 waiting[WAITING_MAX];	/* addresses whose counters are being prefetched */
	unsigned int nr_waiting;
	struct bw_dense dense;
};

/**
 * bw_histogram_new() - create an empty histogram
 * @most: the highest count that must be exact; 1 or 2 saves work
 *
 * Return: the histogram, or NULL after reporting.
 */
struct bw_histogram *bw_histogram_new(u64 most)
{
	struct bw_histogram *histogram = bw_memory_new(sizeof(*histogram));

	if (!histogram)
		return NULL;
	histogram->most = most;
	histogram->sorter = bw_sorter_new();
	if (histogram->sorter)
		return histogram;
	free(histogram);
	return NULL;
}

/**
 * bw_histogram_free() - free a histogram
 * @histogram: the histogram, or NULL
 */
void bw_histogram_free(struct bw_histogram *histogram)
{
	if (!histogram)
		return;
	bw_sorter_free(histogram->sorter);
	bw_dense_release(&histogram->dense);
	free(histogram);
}

static struct bw_entry entry_of(u32 address)
{
	return (struct bw_entry){ .kind = BW_IPV4, .v4 = { address, address } };
}

static int count_waiting(struct bw_histogram *histogram)
{
	while (histogram->nr_waiting) {
		struct bw_entry entry = entry_of(histogram->waiting[--histogram->nr_waiting]);
		int result = bw_dense_add(&histogram->dense, entry.v4.first);

		if (result == BW_DENSE_COUNTED ||
		    (result == BW_DENSE_SATURATED && histogram->most < BW_DENSE_MORE))
			continue;
		if (result < 0 || bw_sorter_add_entry(histogram->sorter, &entry))
			return -1;
	}
	return 0;
}

/**
 * bw_histogram_add() - count one occurrence of an entry
 * @histogram: must not have been walked yet
 * @entry: the entry
 *
 * Return: 0, or -1 after reporting.
 */
int bw_histogram_add(struct bw_histogram *histogram, const struct bw_entry *entry)
{
	if (entry->kind != BW_IPV4 || entry->exception || entry->v4.first != entry->v4.last)
		return bw_sorter_add_entry(histogram->sorter, entry);
	bw_dense_prefetch(&histogram->dense, entry->v4.first);
	histogram->waiting[histogram->nr_waiting++] = entry->v4.first;
	return histogram->nr_waiting == WAITING_MAX ? count_waiting(histogram) : 0;
}

struct walk {
	const struct bw_dense *dense;
	u64 address;			/* the next that has a count in dense */
	unsigned int count;
	bw_counted_fn *take;
	void *context;
};

static void step_dense(struct walk *walk)
{
	walk->address++;
	walk->count = bw_dense_find(walk->dense, &walk->address);
}

static int take_dense_below(struct walk *walk, u64 end)
{
	for (; walk->count && walk->address < end; step_dense(walk)) {
		struct bw_entry entry = entry_of(walk->address);

		if (walk->take(walk->context, &entry, walk->count))
			return -1;
	}
	return 0;
}

static int take_sorted(struct walk *walk, struct bw_key code, u64 count)
{
	struct bw_entry entry;
	u64 end = U64_MAX;

	bw_decode(code, &entry);
	/* An address comes before a prefix that starts with it. */
	if (entry.kind == BW_IPV4 && !entry.exception)
		end = (u64)entry.v4.first + (entry.v4.first != entry.v4.last);
	if (take_dense_below(walk, end))
		return -1;
	if (walk->count && walk->address == end && code.len == BW_CODE_IPV4) {
		count += walk->count;
		step_dense(walk);
	}
	return walk->take(walk->context, &entry, count);
}

/**
 * bw_histogram_walk() - visit each distinct entry, in the order of a set
 * @histogram: the histogram
 * @take: called with each entry and its count; a failure ends the walk
 * @context: for @take
 *
 * Return: 0, or -1 after reporting.
 */
int bw_histogram_walk(struct bw_histogram *histogram, bw_counted_fn *take, void *context)
{
	struct walk walk = { .dense = &histogram->dense, .take = take, .context = context };
	struct bw_key code;
	u64 count;
	int got;

	if (count_waiting(histogram) || bw_sorter_rewind(histogram->sorter))
		return -1;
	walk.count = bw_dense_find(walk.dense, &walk.address);
	while ((got = bw_sorter_next(histogram->sorter, &code, &count)) > 0) {
		if (take_sorted(&walk, code, count))
			return -1;
	}
	return got ?: take_dense_below(&walk, U64_MAX);
}
