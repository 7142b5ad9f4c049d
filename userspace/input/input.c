// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>

#include "input/input.h"
#include "read/parser/rules.h"
#include "read/parser/where.h"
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
};

/* One thread's entries, handed over together so that the lock is seldom taken. */
struct batch {
	struct collector *collector;
	size_t count, used;
	struct bw_entry entries[BATCH];
	u8 keys[BATCH * 64];
};

static int hand_over(struct batch *batch)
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
	return hand_over(batch);
}

static unsigned int count_threads(void)
{
	u64 affordable = max_t(u64, bw_memory_bound() / MEMORY_PER_THREAD, 1);
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return min_t(u64, affordable, min(CPU_COUNT(&cpus), THREADS_MAX));
}

static int read_file(const char *path, const struct bw_read_options *options, bw_take_fn *take,
		     void *context, struct bw_summary *summary)
{
	struct collector collector = { PTHREAD_MUTEX_INITIALIZER, take, context, 0 };
	unsigned int threads = count_threads();
	struct batch *batches = bw_memory_new(threads * sizeof(*batches));
	struct bw_sink sinks[THREADS_MAX];
	int error;

	if (!batches)
		return -1;
	for (unsigned int i = 0; i < threads; i++) {
		batches[i].collector = &collector;
		sinks[i] = (struct bw_sink){ .take = add_to_batch, .context = &batches[i] };
	}
	error = bw_read_file(path, options, sinks, threads, summary);
	for (unsigned int i = 0; i < threads && !error; i++)
		error = hand_over(&batches[i]);
	free(batches);
	return error;
}

int bw_input_lists(char *const *paths, unsigned int nr_paths, const struct bw_read_options *options,
		   bw_take_fn *take, void *context, struct bw_summary *total)
{
	const struct bw_sink sink = { .take = take, .context = context };
	struct bw_read_options shared = *options;
	struct bw_where matches;
	int error;

	*total = (struct bw_summary){};
	bw_where_init(&matches, options);
	shared.matches = nr_paths > 1 ? &matches : NULL;
	shared.rules = bw_rules_new();
	error = shared.rules ? bw_input_check(paths, nr_paths) : -1;
	for (unsigned int i = 0; i < nr_paths && !error; i++) {
		struct bw_summary summary = {};

		error = read_file(paths[i], &shared, take, context, &summary);
		if (!error && bw_summary_mostly_unreadable(&summary))
			error = bw_refuse_unreadable(paths[i], &summary, "");
		bw_summary_add(total, &summary);
	}
	if (!error && shared.matches)
		error = bw_where_check(&matches, NULL);
	error = error ?: bw_rules_finish(&shared, &sink, total);
	bw_rules_free(shared.rules);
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

int bw_input_check(char *const *paths, unsigned int nr_paths)
{
	unsigned int pipes = 0;

	for (unsigned int i = 0; i < nr_paths; i++)
		pipes += !strcmp(paths[i], "-");
	return pipes > 1 ? bw_error("standard input can be read only once: give - once") : 0;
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
