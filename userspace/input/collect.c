// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>

#include "input/collect.h"
#include "input/input.h"
#include "set/set.h"
#include "util/memory.h"
#include "util/util.h"

#define THREADS_MAX 4
#define MEMORY_PER_THREAD (16 << 20)
#define BATCH 2048

struct collector {
	pthread_mutex_t lock;
	bw_take_fn *take;
	void *context;
	int error;
	unsigned int nr_threads;
	struct batch *batches;		/* one for each thread */
};

/* One thread's entries. They are passed on together, so that the lock is taken less often. */
struct batch {
	struct collector *collector;
	size_t count, used;
	struct bw_entry entries[BATCH];
	u8 keys[BATCH * 64];
};

static int flush_batch(struct batch *batch)
{
	struct collector *collector = batch->collector;
	int error;

	pthread_mutex_lock(&collector->lock);
	error = collector->error;
	for (size_t i = 0; i < batch->count && !error; i++)
		error = collector->take(collector->context, &batch->entries[i]);
	collector->error = error;
	pthread_mutex_unlock(&collector->lock);
	batch->count = 0;
	batch->used = 0;
	return error;
}

static int add_to_batch(void *context, const struct bw_entry *entry)
{
	struct batch *batch = context;
	struct bw_entry *copy = &batch->entries[batch->count++];

	*copy = *entry;
	if (entry->kind == BW_KEY) {
		copy->key.bytes = memcpy(batch->keys + batch->used, entry->key.bytes, entry->key.len);
		batch->used += entry->key.len;
	}
	if (batch->count < BATCH && batch->used + BLOOMWALL_MAX_KEY <= sizeof(batch->keys))
		return 0;
	return flush_batch(batch);
}

static unsigned int count_threads(void)
{
	u64 affordable = max_t(u64, bw_memory_bound() / MEMORY_PER_THREAD, 1);
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return min_t(u64, affordable, min(CPU_COUNT(&cpus), THREADS_MAX));
}

/* A file has ended, so no other thread is running. */
static int flush_batches(void *context, struct bw_summary *summary)
{
	struct collector *collector = context;

	(void)summary;
	for (unsigned int i = 0; i < collector->nr_threads; i++) {
		if (flush_batch(&collector->batches[i]))
			return -1;
	}
	return 0;
}

int bw_input_lists(char *const *paths, unsigned int nr_paths, const struct bw_read_options *options,
		   bw_take_fn *take, void *context, struct bw_summary *total)
{
	struct collector collector = {
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.take = take,
		.context = context,
		.nr_threads = count_threads(),
	};
	struct bw_sink sinks[THREADS_MAX];
	const struct bw_input input = {
		.paths = paths,
		.nr_paths = nr_paths,
		.options = *options,
		.sinks = sinks,
		.nr_sinks = collector.nr_threads,
		.end_file = flush_batches,
		.context = &collector,
	};
	int error;

	collector.batches = bw_memory_new(collector.nr_threads * sizeof(*collector.batches));
	if (!collector.batches)
		return -1;
	for (unsigned int i = 0; i < collector.nr_threads; i++) {
		collector.batches[i].collector = &collector;
		sinks[i] = (struct bw_sink){ .take = add_to_batch, .context = &collector.batches[i] };
	}
	error = bw_input_read(&input, total) ?: flush_batch(&collector.batches[0]);
	free(collector.batches);
	return error;
}

int bw_input_list(const char *path, const struct bw_read_options *options, bw_take_fn *take,
		  void *context, struct bw_summary *total)
{
	struct bw_summary summary;

	if (bw_input_lists((char **)&path, 1, options, take, context, &summary))
		return -1;
	bw_summary_add(total, &summary);
	return 0;
}

int bw_take_into_set(void *set, const struct bw_entry *entry)
{
	return bw_set_add(set, entry);
}

struct bw_set *bw_set_read(char *const *paths, unsigned int nr_paths,
			   const struct bw_read_options *options, struct bw_summary *summary)
{
	struct bw_set *set = bw_set_new();

	if (set && bw_input_lists(paths, nr_paths, options, bw_take_into_set, set, summary)) {
		bw_set_free(set);
		return NULL;
	}
	return set;
}
