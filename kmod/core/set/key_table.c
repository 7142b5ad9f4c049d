// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each key is stored as the number of bytes that it shares with the previous key, the number of
 * bytes that follow, and those bytes (front coding):
 *
 *	example.ads.		 0 12 example.ads.
 *	example.adserver.	11  6 erver.
 *	example.beacon.		 8  7 beacon.
 *
 * Every sixteenth key starts a bucket, and is stored whole. Buckets are packed into chunks, each
 * ending in the offsets of its buckets, so a table grows without copying or knowing its size.
 *
 * A search bisects the chunks, then the buckets, and scans one bucket without rebuilding any key.
 * It only has to remember how many bytes the probe has in common with the previous key, which was
 * below the probe. For the probe example.adz. and the first key above, that is 10. The second key
 * shares 11 bytes with the first, so it is also below the probe, and is skipped. The third shares
 * only 8, so it must be above the probe. Bytes are compared only if the two numbers are equal.
 */
#include "core/set/key_table.h"
#include "core/util/mem.h"

/* This is the largest allocation within PAGE_ALLOC_COSTLY_ORDER. Offsets fit in 16 bits. */
#define CHUNK_SIZE 32768
#define BUCKET_KEYS 16
/* A key needs at most this many extra bytes, for its two lengths and the offset of a new bucket. */
#define KEY_OVERHEAD 6

struct bw_key_chunk {
	u32 size;
	u16 used;
	u16 buckets;
	u8 data[];
};

struct stored {
	u32 shared;
	u32 len;
	const u8 *rest;
};

struct probe {
	struct bw_key head, tail;
};

static size_t offset_position(const struct bw_key_chunk *chunk, u32 bucket)
{
	return chunk->size - sizeof(*chunk) - sizeof(u16) * (bucket + 1);
}

static const u8 *bucket_start(const struct bw_key_chunk *chunk, u32 bucket)
{
	return chunk->data + get_unaligned_le16(chunk->data + offset_position(chunk, bucket));
}

static u8 *put_length(u8 *to, u32 length)
{
	if (length >= 0x80)
		*to++ = 0x80 | length >> 8;
	*to++ = length;
	return to;
}

static __always_inline u32 get_length(const u8 **from)
{
	u32 length = *(*from)++;

	return likely(length < 0x80) ? length : (length & 0x7f) << 8 | *(*from)++;
}

static __always_inline struct stored get_stored(const u8 *from)
{
	struct stored key;

	key.shared = get_length(&from);
	key.len = get_length(&from);
	key.rest = from;
	return key;
}

static __always_inline u32 common_len(const u8 *a, const u8 *b, u32 len)
{
	u32 i = 0;

	for (; i + 8 <= len; i += 8) {
		u64 differ = get_unaligned_le64(a + i) ^ get_unaligned_le64(b + i);

		if (differ)
			return i + __ffs64(differ) / 8;
	}
	while (i < len && a[i] == b[i])
		i++;
	return i;
}

static size_t chunk_filled(const struct bw_key_chunk *chunk)
{
	return sizeof(*chunk) + chunk->used + sizeof(u16) * chunk->buckets;
}

static int add_chunk(struct bw_key_table *table, struct bw_key_chunk *chunk)
{
	const size_t each = sizeof(*table->chunks);

	if (table->count == table->room) {
		size_t room = table->room * 2 ?: 1;
		struct bw_key_chunk **chunks = bw_alloc(room * each);

		if (!chunks)
			return -ENOMEM;
		if (table->count)
			memcpy(chunks, table->chunks, table->count * each);
		bw_free(table->chunks, table->room * each);
		table->chunks = chunks;
		table->room = room;
	}
	table->chunks[table->count++] = chunk;
	table->bytes += bw_footprint(chunk->size);
	return 0;
}

static int open_chunk(struct bw_table_writer *writer)
{
	if (writer->open && add_chunk(&writer->table, writer->open))
		return -ENOMEM;
	writer->open = bw_alloc(CHUNK_SIZE);
	if (!writer->open)
		return -ENOMEM;
	writer->open->size = CHUNK_SIZE;
	writer->in_bucket = 0;
	return 0;
}

int bw_table_append(struct bw_table_writer *writer, struct bw_key key)
{
	u32 common = common_len(writer->last, key.bytes, min(writer->last_len, key.len));
	struct bw_key_chunk *chunk;
	u32 shared = writer->in_bucket ? common : 0;
	u8 *to;

	if (!writer->open ||
	    chunk_filled(writer->open) + KEY_OVERHEAD + key.len - shared > CHUNK_SIZE) {
		if (open_chunk(writer))
			return -ENOMEM;
		shared = 0;
	}
	chunk = writer->open;
	if (!writer->in_bucket)
		put_unaligned_le16(chunk->used, chunk->data + offset_position(chunk, chunk->buckets++));
	writer->in_bucket = (writer->in_bucket + 1) % BUCKET_KEYS;

	to = put_length(put_length(chunk->data + chunk->used, shared), key.len - shared);
	memcpy(to, key.bytes + shared, key.len - shared);
	chunk->used = to + key.len - shared - chunk->data;

	memcpy(writer->last + common, key.bytes + common, key.len - common);
	writer->last_len = key.len;
	return 0;
}

/* The last chunk is shrunk to fit its content, so that a short list uses very little memory. */
static int add_last_chunk(struct bw_key_table *table, const struct bw_key_chunk *open)
{
	size_t size = chunk_filled(open);
	struct bw_key_chunk *chunk = bw_alloc(size);

	if (!chunk)
		return -ENOMEM;
	memcpy(chunk, open, sizeof(*open));
	chunk->size = size;
	memcpy(chunk->data, open->data, open->used);
	memcpy(chunk->data + open->used, open->data + offset_position(open, open->buckets - 1),
	       sizeof(u16) * open->buckets);
	if (add_chunk(table, chunk)) {
		bw_free(chunk, size);
		return -ENOMEM;
	}
	table->bytes += bw_footprint(table->room * sizeof(*table->chunks));
	return 0;
}

int bw_table_finish(struct bw_table_writer *writer, struct bw_key_table *table)
{
	if (writer->open && add_last_chunk(&writer->table, writer->open))
		return -ENOMEM;
	*table = writer->table;
	writer->table = (struct bw_key_table){};
	return 0;
}

void bw_table_writer_destroy(struct bw_table_writer *writer)
{
	bw_table_destroy(&writer->table);
	bw_free(writer->open, CHUNK_SIZE);
}

void bw_table_destroy(struct bw_key_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		bw_free(table->chunks[i], table->chunks[i]->size);
		cond_resched();
	}
	bw_free(table->chunks, table->room * sizeof(*table->chunks));
}

/*
 * Returns true if key sorts before the probe. The key's shared bytes must equal those of the probe.
 */
static __always_inline bool below(struct stored key, const struct probe *probe,
				  struct bw_nearest *how)
{
	u32 end = key.shared + key.len, split = probe->head.len, len = split + probe->tail.len;
	u32 at = key.shared;

	if (at < split)
		at += common_len(key.rest, probe->head.bytes + at, min(end, split) - at);
	if (at >= split && at < len)
		at += common_len(key.rest + (at - key.shared), probe->tail.bytes + (at - split),
				 min(end, len) - at);

	*how = (struct bw_nearest){ at, at == end && at == len };
	if (at == len || at == end)
		return at < len;
	return key.rest[at - key.shared] <
	       (at < split ? probe->head.bytes[at] : probe->tail.bytes[at - split]);
}

/* One step of a bisection. nearest is left at the lowest key so far that is not below. */
static bool starts_below(const u8 *bucket, const struct probe *probe, struct bw_nearest *nearest)
{
	struct bw_nearest how;

	if (below(get_stored(bucket), probe, &how))
		return true;
	*nearest = how;
	return false;
}

static void scan(const u8 *from, const u8 *end, const struct probe *probe,
		 struct bw_nearest *nearest)
{
	struct bw_nearest last = {};

	while (from < end) {
		struct stored key = get_stored(from);

		if (key.shared < last.common) {
			*nearest = (struct bw_nearest){ .common = key.shared };
			return;
		}
		if (key.shared == last.common && !below(key, probe, &last)) {
			*nearest = last;
			return;
		}
		from = key.rest + key.len;
	}
}

struct bw_nearest bw_table_seek(const struct bw_key_table *table, struct bw_key head,
				struct bw_key tail)
{
	const struct probe probe = { head, tail };
	const struct bw_key_chunk *chunk;
	struct bw_nearest nearest = {};
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (starts_below(table->chunks[middle]->data, &probe, &nearest))
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return nearest;

	chunk = table->chunks[low - 1];
	for (low = 1, high = chunk->buckets; low < high;) {
		size_t middle = (low + high) / 2;

		if (starts_below(bucket_start(chunk, middle), &probe, &nearest))
			low = middle + 1;
		else
			high = middle;
	}
	scan(bucket_start(chunk, low - 1),
	     low < chunk->buckets ? bucket_start(chunk, low) : chunk->data + chunk->used,
	     &probe, &nearest);
	return nearest;
}

void bw_table_first(struct bw_table_cursor *cursor, const struct bw_key_table *table)
{
	cursor->table = table;
	cursor->chunk = 0;
	cursor->offset = 0;
	bw_table_next(cursor);
}

void bw_table_next(struct bw_table_cursor *cursor)
{
	const struct bw_key_chunk *chunk;
	struct stored key;

	if (cursor->chunk == cursor->table->count) {
		cursor->len = 0;
		return;
	}
	chunk = cursor->table->chunks[cursor->chunk];
	key = get_stored(chunk->data + cursor->offset);
	memcpy(cursor->key + key.shared, key.rest, key.len);
	cursor->len = key.shared + key.len;

	cursor->offset = key.rest + key.len - chunk->data;
	if (cursor->offset == chunk->used) {
		cursor->chunk++;
		cursor->offset = 0;
	}
}
