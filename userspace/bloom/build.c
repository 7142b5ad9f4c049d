// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each thread hashes its entries into batches. The first million and a half distinct hashes, or
 * fewer if memory is short, are kept in a set, so that most lists are counted exactly. Later batches
 * go straight into the bits or, while the size is unknown, into a temporary file.
 *
 * Those later entries are counted by whether they set a new bit. Duplicates do not, and neither
 * does an entry that the filter already matches by chance. How many of those to expect is known.
 */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "bloom/bins.h"
#include "bloom/build.h"
#include "bloom/seen.h"
#include "bloom/sizing.h"
#include "core/util/key.h"
#include "core/util/local.h"
#include "core/util/mem.h"
#include "util/available.h"
#include "util/spool.h"
#include "util/util.h"

#define BATCH 1023
#define MOST_SEEN 1500000
#define SEEN_PEAK_BYTES 32	/* for each hash, while the set doubles */

enum sort { NAMES, URLS, ADDRESSES, SORTS };

struct batch {
	u32 sort, count;
	u64 hashes[BATCH];
};

struct worker {
	struct batch batches[SORTS];
	struct bw_bins bins[SORTS];
	struct bw_shapes shapes;
	unsigned int flags;
} __aligned(64);

struct bw_filter_builder {
	double rate;
	u64 capacity, seed, most_seen;
	struct bw_bits bits;
	struct worker *workers;
	unsigned int nr_workers;

	/* Until direct is set, all of this is under the lock. */
	pthread_mutex_t lock;
	struct bw_seen seen;
	struct bw_spool spool;
	u64 spooled;
	u64 counts[SORTS];
	u64 most_fresh;
	atomic_bool direct, failed;

	/* These have a lock because many 32-bit processors have no 64-bit atomic operations. */
	pthread_mutex_t counting;
	u64 offered[SORTS], fresh[SORTS], all_fresh;
};

static u64 total(const u64 counts[SORTS])
{
	return counts[NAMES] + counts[URLS] + counts[ADDRESSES];
}

struct bw_filter_builder *bw_filter_begin(double rate, u64 capacity, unsigned int nr_threads)
{
	struct bw_filter_builder *builder = calloc(1, sizeof(*builder));

	if (builder)
		builder->workers = bw_alloc(nr_threads * sizeof(struct worker));
	if (!builder || !builder->workers) {
		free(builder);
		bw_error("out of memory");
		return NULL;
	}
	builder->rate = rate;
	builder->capacity = capacity;
	builder->most_seen = min_t(u64, MOST_SEEN, bw_memory_available() / 2 / SEEN_PEAK_BYTES);
	builder->nr_workers = nr_threads;
	get_random_bytes(&builder->seed, sizeof(builder->seed));
	pthread_mutex_init(&builder->lock, NULL);
	pthread_mutex_init(&builder->counting, NULL);
	if (capacity && bw_bits_open(&builder->bits, capacity, rate)) {
		bw_filter_free(builder);
		return NULL;
	}
	return builder;
}

void bw_filter_free(struct bw_filter_builder *builder)
{
	if (!builder)
		return;
	bw_spool_release(&builder->spool);
	bw_seen_clear(&builder->seen);
	bw_bits_close(&builder->bits);
	for (unsigned int i = 0; i < builder->nr_workers; i++)
		for (int sort = 0; sort < SORTS; sort++)
			bw_bins_close(&builder->workers[i].bins[sort]);
	bw_free(builder->workers, builder->nr_workers * sizeof(struct worker));
	free(builder);
}

/* Estimates how many of that many further distinct entries will set no new bit. */
static double hidden(const struct bw_filter_builder *builder, double later)
{
	const int steps = 32;
	double sum = 0;

	for (int step = 0; step < steps; step++)
		sum += bw_filter_rate(&builder->bits.geometry,
				      total(builder->counts) + later * (step + 0.5) / steps);
	return sum * later / steps;
}

/* This allows for six standard deviations, and for the error of the estimate itself. */
static double leeway(double expected)
{
	return 0.05 * expected + 6 * sqrt(expected) + 6;
}

static int overfilled(struct bw_filter_builder *builder)
{
	if (atomic_exchange(&builder->failed, true))
		return -1;
	return bw_error("there are more entries than the filter's capacity of %s; raise -n, or leave it out",
			bw_count_text(builder->capacity).text);
}

static void go_direct(struct bw_filter_builder *builder)
{
	u64 room = builder->capacity - total(builder->counts);
	double unnoticed = room ? hidden(builder, room) : 0;

	/* This includes the empty slots, which represent the hash 0. */
	bw_bits_add(&builder->bits, builder->seen.slots, builder->seen.room);
	bw_seen_clear(&builder->seen);
	builder->most_fresh = room - (u64)fmax(0, unnoticed - leeway(unnoticed));
	builder->direct = true;
}

static int count_fresh(struct bw_filter_builder *builder, enum sort sort, size_t offered,
		       size_t fresh)
{
	bool too_many;

	pthread_mutex_lock(&builder->counting);
	builder->offered[sort] += offered;
	builder->fresh[sort] += fresh;
	builder->all_fresh += fresh;
	too_many = builder->all_fresh > builder->most_fresh;
	pthread_mutex_unlock(&builder->counting);
	return too_many ? overfilled(builder) : 0;
}

static int add_directly(struct bw_filter_builder *builder, struct worker *worker,
			const struct batch *batch)
{
	struct bw_bins *bins = &worker->bins[batch->sort];

	if (batch->count == BATCH)
		bw_bins_open(bins, &builder->bits, builder->nr_workers);
	return count_fresh(builder, batch->sort, batch->count,
			   bw_bins_add(bins, &builder->bits, batch->hashes, batch->count));
}

static size_t batch_size(const struct batch *batch)
{
	return offsetof(struct batch, hashes) + batch->count * sizeof(u64);
}

static int add_to_spool(struct bw_filter_builder *builder, const struct batch *batch)
{
	builder->spooled += batch->count;
	return bw_spool_append(&builder->spool, batch, batch_size(batch));
}

static int add_to_seen(struct bw_filter_builder *builder, const struct batch *batch)
{
	size_t before = builder->seen.count;

	if (bw_seen_add(&builder->seen, batch->hashes, batch->count))
		return -1;
	builder->counts[batch->sort] += builder->seen.count - before;
	if (builder->capacity && builder->seen.count > builder->capacity)
		return overfilled(builder);
	if (builder->capacity && builder->seen.count > builder->most_seen)
		go_direct(builder);
	return 0;
}

static int add_in_turn(struct bw_filter_builder *builder, struct worker *worker,
		       const struct batch *batch)
{
	int result;

	pthread_mutex_lock(&builder->lock);
	if (builder->failed)
		result = -1;
	else if (builder->direct)
		result = add_directly(builder, worker, batch);
	else if (builder->seen.count > builder->most_seen)
		result = add_to_spool(builder, batch);
	else
		result = add_to_seen(builder, batch);
	if (result)
		builder->failed = true;
	pthread_mutex_unlock(&builder->lock);
	return result;
}

static int flush(struct bw_filter_builder *builder, struct worker *worker, enum sort sort)
{
	struct batch *batch = &worker->batches[sort];
	int result;

	batch->sort = sort;
	result = builder->direct ? add_directly(builder, worker, batch) :
				   add_in_turn(builder, worker, batch);
	batch->count = 0;
	return result;
}

int bw_filter_add(struct bw_filter_builder *builder, unsigned int thread,
		  const struct bw_entry *entry)
{
	struct worker *worker = &builder->workers[thread];
	struct batch *batch;
	enum sort sort;
	u64 hash;

	if (entry->kind == BW_KEY) {
		sort = bw_key_is_url(entry->key) ? URLS : NAMES;
		hash = bw_key_note(builder->seed, entry->key, &worker->shapes);
	} else {
		sort = ADDRESSES;
		hash = bw_hash_ip6(builder->seed, entry->v6.first);
		worker->flags |= bw_is_local6(entry->v6.first) ? BLOOMWALL_FILTER_LOCAL_IPV6 :
								 BLOOMWALL_FILTER_IPV6;
	}
	batch = &worker->batches[sort];
	batch->hashes[batch->count++] = hash;
	return batch->count == BATCH ? flush(builder, worker, sort) : 0;
}

static int pour_spool(struct bw_filter_builder *builder)
{
	struct bw_spool *spool = &builder->spool;
	struct batch batch;
	int result = 0;

	for (u64 at = 0; at < spool->size; at += batch_size(&batch)) {
		bw_progress("filling the filter", at, spool->size);
		result = bw_spool_read(spool, at, &batch, min(sizeof(batch), spool->size - at)) ?:
			 add_directly(builder, builder->workers, &batch);
		if (result)
			break;
	}
	bw_progress_end();
	bw_spool_release(spool);
	return result;
}

static int drain_bins(struct bw_filter_builder *builder)
{
	for (unsigned int i = 0; i < builder->nr_workers; i++)
		for (int sort = 0; sort < SORTS; sort++)
			if (count_fresh(builder, sort, 0,
					bw_bins_drain(&builder->workers[i].bins[sort], &builder->bits)))
				return -1;
	return 0;
}

/* If chance explains all the entries that set no new bit, there were no duplicates. */
static void count_later_entries(struct bw_filter_builder *builder)
{
	u64 offered = builder->offered[NAMES] + builder->offered[URLS] + builder->offered[ADDRESSES];
	u64 fresh = builder->all_fresh;
	double unnoticed = offered ? hidden(builder, offered) : 0;
	bool distinct = offered - fresh <= unnoticed + leeway(unnoticed) &&
			offered <= builder->capacity - total(builder->counts);
	double scale = distinct || !fresh ? 1 : 1 + hidden(builder, fresh) / fresh;

	for (int sort = 0; sort < SORTS; sort++)
		builder->counts[sort] += distinct ? builder->offered[sort] :
					 min_t(u64, builder->offered[sort],
					       builder->fresh[sort] * scale);
}

int bw_filter_finish(struct bw_filter_builder *builder)
{
	for (unsigned int i = 0; i < builder->nr_workers; i++)
		for (int sort = 0; sort < SORTS; sort++)
			if (flush(builder, &builder->workers[i], sort))
				return -1;
	if (!builder->capacity) {
		builder->capacity = total(builder->counts) + builder->spooled ?: 1;
		if (bw_bits_open(&builder->bits, builder->capacity, builder->rate))
			return -1;
	}
	if (!builder->direct)
		go_direct(builder);
	if (pour_spool(builder) || drain_bins(builder))
		return -1;
	count_later_entries(builder);
	return 0;
}

static void describe_shapes(const struct bw_filter_builder *builder,
			    struct bloomwall_filter *header)
{
	for (unsigned int i = 0; i < builder->nr_workers; i++) {
		const struct worker *worker = &builder->workers[i];

		header->flags |= htole16(worker->flags);
		header->name_depths |= htole64(worker->shapes.names);
		header->exact_depths |= htole64(worker->shapes.exact);
		for (size_t depth = 0; depth < ARRAY_SIZE(header->url_depths); depth++)
			header->url_depths[depth] |= htole64(worker->shapes.urls[depth]);
	}
}

int bw_filter_emit(struct bw_filter_builder *builder, bw_records_fn *each, void *context)
{
	const struct bw_geometry *geometry = &builder->bits.geometry;
	union { double value; u64 bits; } rate = { builder->rate };
	struct bloomwall_filter header = {
		.layout = htole32(BLOOMWALL_FILTER_LAYOUT),
		.blocks_per_key = geometry->blocks_per_key,
		.bits_per_block = geometry->bits_per_block,
		.seed = htole64(builder->seed),
		.blocks = htole64(geometry->blocks),
		.capacity = htole64(builder->capacity),
		.rate = htole64(rate.bits),
		.names = htole64(builder->counts[NAMES]),
		.urls = htole64(builder->counts[URLS]),
		.ipv6_addresses = htole64(builder->counts[ADDRESSES]),
	};

	describe_shapes(builder, &header);
	return each(context, BLOOMWALL_SECTION_FILTER, &header, sizeof(header)) ?:
	       bw_bits_emit(&builder->bits, each, context);
}
