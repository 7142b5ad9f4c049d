// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#include "set/readahead.h"
#include "util/memory.h"

#define BATCHES 3

/* Waking a thread takes as long as a few hundred codes, so batches are as large as memory allows. */
#define BATCH_MIN (32 << 10)
#define BATCH_MAX (1 << 20)

/* A record is a code's count in 64 bits, its length in 16, and the code. */
#define HEADER (sizeof(u64) + sizeof(u16))

struct batch {
	size_t used;
	int outcome;		/* of the merger's last call */
	u8 *records;
};

struct bw_readahead {
	const u8 *next, *end;
	int outcome;		/* of the batch that next is in */
	unsigned int taken;

	struct batch batches[BATCHES];
	size_t batch_size;
	struct bw_merger *merger;
	pthread_t thread;
	sem_t full, empty;
	atomic_bool stopping;
	u8 room[];
};

static void await(sem_t *semaphore)
{
	TEMP_FAILURE_RETRY(sem_wait(semaphore));
}

static int fill(struct batch *batch, size_t size, struct bw_merger *merger)
{
	struct bw_key code;
	size_t used = 0;
	int got = 1;
	u64 count;

	while (used + HEADER + BW_CODE_MAX <= size && (got = bw_merger_next(merger, &code, &count)) > 0) {
		u8 *to = batch->records + used;

		put_unaligned_le64(count, to);
		put_unaligned_le16(code.len, to + sizeof(count));
		memcpy(to + HEADER, code.bytes, code.len);
		used += HEADER + code.len;
	}
	batch->used = used;
	batch->outcome = got;
	return got;
}

static void *work(void *context)
{
	struct bw_readahead *ahead = context;
	int got = 1;

	for (unsigned int at = 0; got > 0; at = (at + 1) % BATCHES) {
		await(&ahead->empty);
		got = ahead->stopping ? 0 : fill(&ahead->batches[at], ahead->batch_size, ahead->merger);
		sem_post(&ahead->full);
	}
	return NULL;
}

size_t bw_readahead_bytes(void)
{
	return BATCHES * min_t(u64, max_t(u64, bw_memory_bound() / 128, BATCH_MIN), BATCH_MAX);
}

struct bw_readahead *bw_readahead_new(struct bw_merger *merger)
{
	struct bw_readahead *ahead = calloc(1, sizeof(*ahead) + bw_readahead_bytes());
	size_t size = bw_readahead_bytes() / BATCHES;

	if (!ahead)
		return NULL;
	for (unsigned int i = 0; i < BATCHES; i++)
		ahead->batches[i].records = ahead->room + i * size;
	ahead->batch_size = size;
	ahead->merger = merger;
	ahead->outcome = 1;
	sem_init(&ahead->full, 0, 0);
	/* The reader starts as if it were using the last batch. */
	sem_init(&ahead->empty, 0, BATCHES - 1);
	if (!pthread_create(&ahead->thread, NULL, work, ahead))
		return ahead;
	free(ahead);
	return NULL;
}

void bw_readahead_free(struct bw_readahead *ahead)
{
	if (!ahead)
		return;
	ahead->stopping = true;
	sem_post(&ahead->empty);
	pthread_join(ahead->thread, NULL);
	free(ahead);
}

int bw_readahead_next(struct bw_readahead *ahead, struct bw_key *code, u64 *count)
{
	while (ahead->next == ahead->end) {
		const struct batch *batch = &ahead->batches[ahead->taken];

		if (ahead->outcome <= 0)
			return ahead->outcome;
		sem_post(&ahead->empty);
		await(&ahead->full);
		ahead->taken = (ahead->taken + 1) % BATCHES;
		ahead->next = batch->records;
		ahead->end = batch->records + batch->used;
		ahead->outcome = batch->outcome;
	}
	*count = get_unaligned_le64(ahead->next);
	*code = (struct bw_key){ ahead->next + HEADER, get_unaligned_le16(ahead->next + sizeof(u64)) };
	ahead->next = code->bytes + code->len;
	return 1;
}
