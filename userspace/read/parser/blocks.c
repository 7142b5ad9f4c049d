// SPDX-License-Identifier: GPL-2.0-only
/* Splits a stream into blocks of whole lines. Threads take turns to fill one, and then parse it. */
#include "read/parser/reader.h"
#include "read/parser/section.h"
#include "stream/infile.h"
#include "util/util.h"

/* Small enough to stay in a core's cache between the copy and the parsing. */
#define BLOCK_SIZE (256 << 10)

/* The part of a line that is kept when it is too long, even without a final CR. */
#define TOO_LONG (BW_LINE_MAX + 2)

struct splitter {
	pthread_mutex_t lock;
	struct bw_infile *stream;
	char newline;
	bool stopped;
	bool threaded;
	u64 lines;			/* in the blocks so far, if threaded */
	struct bw_section section;	/* where the next block starts */
	size_t rest_len;
	char rest[TOO_LONG];		/* the start of the next line */
};

struct worker {
	pthread_t thread;
	struct splitter *splitter;
	struct bw_reader *reader;
	char block[TOO_LONG + BLOCK_SIZE];
};

/* The inner loop has a fixed length so that the compiler vectorises it. */
static u64 count_lines(const char *text, size_t len, char newline)
{
	u64 lines = 0;
	size_t at = 0;

	for (; len - at >= 128; at += 128) {
		u8 few = 0;

		for (size_t i = 0; i < 128; i++)
			few += text[at + i] == newline;
		lines += few;
	}
	for (; at < len; at++)
		lines += text[at] == newline;
	return lines;
}

/* Returns the block's length, 0 at the end, or -1. Only the last block may lack its newline. */
static ssize_t fill_block(struct splitter *splitter, char *block)
{
	const char *last = NULL;
	size_t len, whole;

	while (!last) {
		ssize_t fresh;

		memcpy(block, splitter->rest, splitter->rest_len);
		fresh = bw_infile_read(splitter->stream, block + splitter->rest_len, BLOCK_SIZE);
		if (fresh < 0)
			return -1;
		len = splitter->rest_len + fresh;
		if (fresh < BLOCK_SIZE) {
			splitter->stopped = true;
			return len;
		}
		last = memrchr(block, splitter->newline, len);
		whole = last ? last + 1 - block : 0;
		splitter->rest_len = min(len - whole, sizeof(splitter->rest));
		memcpy(splitter->rest, block + whole, splitter->rest_len);
	}
	return whole;
}

/* The caller has the lock. */
static struct bw_span take_block(struct worker *worker)
{
	struct splitter *splitter = worker->splitter;
	struct bw_reader *reader = worker->reader;
	ssize_t len = 0;

	if (!splitter->stopped && !reader->failed)
		len = fill_block(splitter, worker->block);
	reader->failed |= len < 0;
	splitter->stopped |= reader->failed;
	if (splitter->threaded && len > 0) {
		reader->number = splitter->lines;
		splitter->lines += count_lines(worker->block, len, splitter->newline);
	}
	return (struct bw_span){ worker->block, max_t(ssize_t, len, 0) };
}

static void read_block(struct bw_reader *reader, struct bw_span block, char newline)
{
	while (block.len && !reader->failed)
		bw_read_line(reader, bw_span_cut(&block, newline));
}

/* A block in which the section may change is read with the lock kept, as the next depends on it. */
static void *work(void *context)
{
	struct worker *worker = context;
	struct splitter *splitter = worker->splitter;
	struct bw_reader *reader = worker->reader;
	bool has_sections = splitter->threaded && reader->member->format->has_sections;
	struct bw_span block;

	do {
		bool alone = false;

		pthread_mutex_lock(&splitter->lock);
		block = take_block(worker);
		if (has_sections) {
			alone = splitter->section.verdict != BW_SECTION_BLOCKS ||
				splitter->section.met_allow || bw_has_heading(block, splitter->newline);
			reader->section = splitter->section;
			reader->section.shared = !alone;
		}
		if (alone) {
			read_block(reader, block, splitter->newline);
			splitter->section = reader->section;
		}
		pthread_mutex_unlock(&splitter->lock);
		if (!alone)
			read_block(reader, block, splitter->newline);
	} while (block.len);
	return NULL;
}

int bw_read_blocks(struct bw_reader *readers, unsigned int nr_readers)
{
	struct worker *workers = calloc(nr_readers, sizeof(*workers));
	struct splitter splitter = {
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.stream = readers->member->stream,
		.newline = readers->member->newline,
		.threaded = nr_readers > 1,
	};
	unsigned int started;
	bool failed = false;

	if (!workers)
		return bw_error("out of memory");
	for (unsigned int i = 0; i < nr_readers; i++) {
		workers[i].splitter = &splitter;
		workers[i].reader = &readers[i];
	}
	for (started = 1; started < nr_readers; started++)
		if (pthread_create(&workers[started].thread, NULL, work, &workers[started]))
			break;
	work(workers);
	while (started--) {
		if (started)
			pthread_join(workers[started].thread, NULL);
		failed |= readers[started].failed;
	}
	free(workers);
	return failed ? -1 : 0;
}
