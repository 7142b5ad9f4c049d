// SPDX-License-Identifier: GPL-2.0-only
/*
 * In a spool, a run is records and then the offset at which it began, so that no list of runs
 * need be kept. A record is how many bytes a code shares with the one before, in 8 bits; the
 * length of the rest, in 16; the rest; and a count in 64 bits if that length has COUNTED set.
 */
#include "set/runs.h"
#include "util/memory.h"

#define COUNTED 0x8000
#define SHARED_MAX 255
#define HEADER 3
#define RECORD_MAX (HEADER + BW_CODE_MAX + sizeof(u64))
#define AHEAD 8

struct run {
	/* The current code, and its first 16 bytes as numbers, which settle most comparisons. */
	struct bw_ip6 head;
	struct bw_key code;
	u64 count;

	int (*advance)(struct run *run);
	const void *next, *end;
	u8 number_code[sizeof(struct bw_ip6)];

	const struct bw_spool *spool;
	u64 offset, end_offset;
	u8 *buffer;
};

struct bw_merger {
	struct run **heap;
	size_t live, added;
	u8 code[BW_CODE_MAX + sizeof(u64)];
	struct run runs[];
};

struct bw_merger *bw_merger_new(size_t runs)
{
	struct bw_merger *merger;

	merger = bw_memory_new(sizeof(*merger) + runs * (sizeof(struct run) + sizeof(void *)));
	if (merger)
		merger->heap = (struct run **)(merger->runs + runs);
	return merger;
}

void bw_merger_free(struct bw_merger *merger)
{
	for (size_t i = 0; merger && i < merger->added; i++)
		free(merger->runs[i].buffer);
	free(merger);
}

static u64 head_word(struct bw_key code, u32 offset)
{
	u64 word;

	if (code.len <= offset)
		return 0;
	word = get_unaligned_be64(code.bytes + offset);
	return code.len - offset >= 8 ? word : word & ~(U64_MAX >> 8 * (code.len - offset));
}

/* Eight bytes can be read past the end of any code here. */
static int set_code(struct run *run, struct bw_key code, u64 count)
{
	run->head = (struct bw_ip6){ head_word(code, 0), head_word(code, 8) };
	run->code = code;
	run->count = count;
	return 1;
}

static int advance_numbers(struct run *run)
{
	const u32 *first = run->next, *next = first;

	if (next == run->end)
		return 0;
	while (++next != run->end && *next == *first)
		;
	run->next = next;
	run->count = next - first;
	run->head.hi = (u64)*first << 24;
	put_unaligned_be64(run->head.hi, run->number_code);
	return 1;
}

static int advance_strings(struct run *run)
{
	const struct bw_string *string = run->next, *end = run->end;

	if (string == end)
		return 0;
	if (end - string > AHEAD) {
		prefetch(string[AHEAD].record);
		prefetch(string[AHEAD].record + 64);
	}
	run->next = string + 1;
	return set_code(run, bw_string_bytes(string), 1);
}

/* The buffer starts with as much of the current code as the next one can share. */
static int refill(struct run *run)
{
	size_t kept = run->end - run->next;
	size_t len = min_t(u64, BW_RUN_BUFFER - SHARED_MAX - kept, run->end_offset - run->offset);
	u8 *to = run->buffer + SHARED_MAX;

	run->code.bytes = memmove(run->buffer, run->code.bytes, min_t(u32, run->code.len, SHARED_MAX));
	run->next = memmove(to, run->next, kept);
	run->end = to + kept + len;
	run->offset += len;
	return bw_spool_read(run->spool, run->offset - len, to + kept, len);
}

/* The full code is rebuilt in place, over its own header and the bytes before it. */
static int advance_spooled(struct run *run)
{
	u32 shared, len;
	bool counted;
	u8 *rest;

	if ((size_t)(run->end - run->next) < RECORD_MAX && run->offset < run->end_offset &&
	    refill(run))
		return -1;
	if (run->next == run->end)
		return 0;
	rest = (u8 *)run->next + HEADER;
	shared = rest[-HEADER];
	len = get_unaligned_le16(rest - sizeof(u16));
	counted = len & COUNTED;
	len &= ~COUNTED;
	run->next = rest + len + (counted ? sizeof(u64) : 0);
	memmove(rest - shared, run->code.bytes, shared);
	return set_code(run, (struct bw_key){ rest - shared, shared + len },
			counted ? get_unaligned_le64(rest + len) : 1);
}

static inline bool before(const struct run *a, const struct run *b)
{
	if (!bw_ip6_equal(a->head, b->head))
		return bw_ip6_less(a->head, b->head);
	return bw_key_compare(a->code, b->code) < 0;
}

/* Puts a run in the heap, at a free position or above it. */
static void rise(struct run **heap, size_t place, struct run *run)
{
	for (; place && before(run, heap[(place - 1) / 2]); place = (place - 1) / 2)
		heap[place] = heap[(place - 1) / 2];
	heap[place] = run;
}

static int start(struct bw_merger *merger, struct run *run)
{
	int got = run->advance(run);

	if (got > 0)
		rise(merger->heap, merger->live++, run);
	return got < 0 ? -1 : 0;
}

void bw_merger_add_numbers(struct bw_merger *merger, const u32 *numbers, size_t count)
{
	struct run *run = &merger->runs[merger->added++];

	*run = (struct run){ .code = { run->number_code, BW_CODE_IPV4 },
			     .advance = advance_numbers, .next = numbers, .end = numbers + count };
	start(merger, run);
}

void bw_merger_add_strings(struct bw_merger *merger, const struct bw_string *strings, size_t count)
{
	struct run *run = &merger->runs[merger->added++];

	*run = (struct run){ .advance = advance_strings, .next = strings, .end = strings + count };
	start(merger, run);
}

int bw_merger_add_spooled(struct bw_merger *merger, const struct bw_spool *spool, u64 *end)
{
	struct run *run = &merger->runs[merger->added++];

	*run = (struct run){ .advance = advance_spooled, .spool = spool,
			     .end_offset = *end - sizeof(*end),
			     .buffer = bw_memory_new(BW_RUN_BUFFER + sizeof(u64)) };
	if (!run->buffer || bw_spool_read(spool, run->end_offset, end, sizeof(*end)))
		return -1;
	run->offset = *end;
	run->code.bytes = run->buffer;
	run->next = run->buffer;
	run->end = run->buffer;
	return start(merger, run);
}

/* A run's next code usually belongs near the bottom, so the gap goes all the way down first. */
static int advance_first(struct bw_merger *merger)
{
	struct run **heap = merger->heap, *run = heap[0];
	int got = run->advance(run);
	size_t place = 0;

	if (got < 0)
		return -1;
	if (!got)
		run = heap[--merger->live];
	for (size_t child = 1; child < merger->live; child = 2 * place + 1) {
		child += child + 1 < merger->live && before(heap[child + 1], heap[child]);
		heap[place] = heap[child];
		place = child;
	}
	rise(heap, place, run);
	return 0;
}

int bw_merger_next(struct bw_merger *merger, struct bw_key *code, u64 *count)
{
	struct run **first = merger->heap;
	struct bw_ip6 head;

	if (!merger->live)
		return 0;
	head = (*first)->head;
	*code = (struct bw_key){ merger->code, (*first)->code.len };
	if (code->len <= sizeof(u64))
		put_unaligned_be64(head.hi, merger->code);
	else
		memcpy(merger->code, (*first)->code.bytes, code->len);
	*count = 0;
	do {
		*count += (*first)->count;
		if (advance_first(merger))
			return -1;
	} while (merger->live && bw_ip6_equal((*first)->head, head) &&
		 (*first)->code.len == code->len && !bw_key_compare((*first)->code, *code));
	return 1;
}

/* Returns the length of the prefix that a code shares with last, and updates last. */
static u32 share(u8 last[SHARED_MAX + sizeof(u64)], u32 last_len, struct bw_key code)
{
	u32 len = min_t(u32, code.len, SHARED_MAX), shared = min(len, last_len);

	for (u32 at = 0; at < len; at += sizeof(u64)) {
		u64 word = get_unaligned_le64(code.bytes + at);
		u64 differing = word ^ get_unaligned_le64(last + at);

		if (differing)
			shared = min_t(u32, shared, at + __ffs64(differing) / 8);
		put_unaligned_le64(word, last + at);
	}
	return shared;
}

static int write_run(struct bw_merger *merger, struct bw_spool *spool)
{
	u8 last[SHARED_MAX + sizeof(u64)] = {};
	u64 began = spool->size, count;
	struct bw_key code;
	int got;

	for (u32 last_len = 0; (got = bw_merger_next(merger, &code, &count)) > 0; last_len = code.len) {
		u32 shared = share(last, last_len, code), len = code.len - shared;
		u8 *to = bw_spool_end(spool, HEADER + len + sizeof(count));

		if (!to)
			return -1;
		to[0] = shared;
		put_unaligned_le16(len | (count > 1 ? COUNTED : 0), to + 1);
		memcpy(to + HEADER, code.bytes + shared, len);
		put_unaligned_le64(count, to + HEADER + len);
		spool->size += HEADER + len + (count > 1 ? sizeof(count) : 0);
	}
	return got ?: bw_spool_append(spool, &began, sizeof(began));
}

int bw_merger_write(struct bw_merger *merger, struct bw_spool *spool)
{
	int error = merger ? write_run(merger, spool) : -1;

	bw_merger_free(merger);
	return error;
}
