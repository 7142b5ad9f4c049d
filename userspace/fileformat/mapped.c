// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/set/candidates.h"
#include "core/util/key.h"
#include "core/util/prefix.h"
#include "core/util/record.h"
#include "fileformat/mapped.h"
#include "fileformat/sections.h"

#define TAIL_SIZE (BW_BLOCK_HEAD + BW_INDEX_SIZE + BW_END_SIZE)
#define SMALLEST_RECORD 4

struct verified {
	struct bw_block block;
	u32 count;
	u16 starts[];
};

struct section {
	u64 offset, count;
	struct verified **blocks;	/* NULL until touched */
};

struct bw_mapped {
	const char *name;
	const u8 *bytes;
	size_t size;
	struct section sections[__BLOOMWALL_SECTION_COUNT];
	struct bw_content filter;	/* holds nothing else */
	struct bw_shapes every_shape;
};

/* A damaged block makes a search find nothing. This shows whether that was the cause. */
static __thread bool failed;

static int parse_at(const struct bw_mapped *file, u64 offset, u32 type, struct bw_block *block)
{
	if (bw_block_parse(file->name, file->bytes + offset, file->size - offset, offset, block))
		return -1;
	if (block->type != type || !block->len)
		return bw_damaged(file->name, offset, "a block is out of place");
	return 0;
}

static struct verified *verify(const struct bw_mapped *file, u32 type, u64 offset)
{
	u16 starts[BW_BLOCK_ROOM / SMALLEST_RECORD];
	struct verified *verified;
	struct bw_block block;
	int count = 0;

	if (parse_at(file, offset, type, &block))
		return NULL;
	if (type < BLOOMWALL_SECTION_FILTER)
		count = bw_sections_find_records(file->name, &block, starts);
	if (count < 0)
		return NULL;
	verified = malloc(sizeof(*verified) + count * sizeof(*starts));
	if (!verified) {
		bw_error("out of memory");
		return NULL;
	}
	verified->block = block;
	verified->count = count;
	memcpy(verified->starts, starts, count * sizeof(*starts));
	return verified;
}

static const struct verified *touch(const struct bw_mapped *file, u32 type, u64 number)
{
	const struct section *section = &file->sections[type];
	struct verified **slot = &section->blocks[number];
	struct verified *known = __atomic_load_n(slot, __ATOMIC_ACQUIRE), *fresh;

	if (known || failed)
		return known;
	fresh = verify(file, type, section->offset + number * BW_BLOCK_MAX);
	failed = !fresh;
	if (__atomic_compare_exchange_n(slot, &known, fresh, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return fresh;
	free(fresh);
	return known;
}

/* The block was verified, so the key needs no further check. */
static struct bw_entry record_at(const struct verified *verified, u32 number)
{
	const struct bw_block *block = &verified->block;
	u32 at = verified->starts[number];
	struct bw_entry entry = { .kind = BW_KEY };

	if (block->type % BW_KINDS == BW_KEY)
		entry.key = (struct bw_key){ block->payload + at + 2,
					     get_unaligned_le16(block->payload + at) };
	else
		bw_record_read(block->type, block->payload + at, block->len - at, &entry);
	return entry;
}

/* sought is a key or a range of one. Negative if it lies before the record, 0 if in it. */
static int compare(const struct bw_entry *sought, const struct verified *verified, u32 number,
		   struct bw_entry *record)
{
	*record = record_at(verified, number);
	if (sought->kind == BW_IPV4)
		return (sought->v4.first > record->v4.last) - (sought->v4.first < record->v4.first);
	if (sought->kind == BW_IPV6)
		return bw_ip6_less(record->v6.last, sought->v6.first) -
		       bw_ip6_less(sought->v6.first, record->v6.first);
	return bw_key_compare(sought->key, record->key);
}

static bool search_block(const struct verified *verified, const struct bw_entry *sought,
			 struct bw_entry *record)
{
	for (u32 low = 0, high = verified->count; low < high; ) {
		u32 middle = (low + high) / 2;
		int order = compare(sought, verified, middle, record);

		if (!order)
			return true;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return false;
}

static bool search(const struct bw_mapped *file, const struct bw_entry *sought,
		   struct bw_entry *record)
{
	u32 type = bw_section_of(sought);

	for (u64 low = 0, high = file->sections[type].count; low < high; ) {
		u64 middle = (low + high) / 2;
		const struct verified *verified = touch(file, type, middle);

		if (!verified)
			return false;
		if (compare(sought, verified, 0, record) < 0)
			high = middle;
		else if (compare(sought, verified, verified->count - 1, record) > 0)
			low = middle + 1;
		else
			return search_block(verified, sought, record);
	}
	return false;
}

/* The widest name, or else the exact name, or else the widest URL, as bw_keys_match() chooses. */
static bool search_keys(const struct bw_mapped *file, struct bw_entry *sought,
			const struct bw_request *request, struct bw_key_match *match)
{
	u8 key[BLOOMWALL_MAX_KEY + 1];
	struct bw_key_match candidate;
	struct bw_candidates walk;
	struct bw_entry record;
	bool found = false;
	u64 hash;

	bw_candidates_begin(&walk, request, 0, &file->every_shape);
	while (bw_candidates_next(&walk, &candidate, &hash)) {
		if ((found && candidate.tail_len) ||
		    candidate.host_len + candidate.tail_len > BLOOMWALL_MAX_KEY)
			continue;
		sought->key = bw_key_matched(request, &candidate, key);
		if (!search(file, sought, &record))
			continue;
		*match = candidate;
		found = true;
		if (!candidate.tail_len)
			break;
	}
	return found;
}

static bool covers(const struct bw_mapped *file, const struct bw_item *item, bool exception,
		   union bw_found *found)
{
	struct bw_entry sought = { .kind = item->kind, .exception = exception }, record;

	if (!file->sections[bw_section_of(&sought)].count)
		return false;
	if (item->kind == BW_KEY)
		return search_keys(file, &sought, item->request, &found->key);
	if (item->kind == BW_IPV4)
		sought.v4.first = item->v4;
	else
		sought.v6.first = item->v6;
	if (!search(file, &sought, &record))
		return false;
	found->prefix_length = item->kind == BW_IPV4 ? bw_widest4(record.v4, item->v4) :
						       bw_widest6(&record.v6, item->v6);
	return true;
}

static const u8 *fetch_bits(void *file, u64 offset)
{
	const struct verified *verified = touch(file, BLOOMWALL_SECTION_FILTER_BITS,
						offset / BW_BLOCK_ROOM);

	if (!verified)
		return NULL;
	if (offset % BW_BLOCK_ROOM + 64 <= verified->block.len)
		return verified->block.payload + offset % BW_BLOCK_ROOM;
	failed = true;
	bw_damaged(((struct bw_mapped *)file)->name, verified->block.offset,
		   "its filter is incomplete");
	return NULL;
}

int bw_mapped_lookup(const struct bw_mapped *file, const struct bw_item *item,
		     union bw_found *found)
{
	enum bw_cover cover;

	failed = false;
	if (covers(file, item, true, found))
		cover = BW_EXCEPTED;
	else if (covers(file, item, false, found))
		cover = BW_COVERED;
	else
		cover = bw_content_lookup(&file->filter, item, found);
	return failed ? -1 : (int)cover;
}

static int read_index(struct bw_mapped *file)
{
	u64 end = file->size - TAIL_SIZE;
	struct bw_block index, last;

	if (file->size < BW_HEADER_SIZE + TAIL_SIZE || file->size % 8 ||
	    get_unaligned_le32(file->bytes + file->size - BW_END_SIZE + 4) != BW_BLOCK_END)
		return bw_damaged(file->name, file->size, "it is truncated, or its end is corrupt");
	if (parse_at(file, file->size - BW_END_SIZE, BW_BLOCK_END, &last) ||
	    parse_at(file, end, BW_BLOCK_INDEX, &index))
		return -1;
	if (index.len != BW_INDEX_SIZE)
		return bw_damaged(file->name, end, "its index is wrong");
	for (size_t i = 0; i < ARRAY_SIZE(file->sections); i++) {
		struct section *section = &file->sections[i];
		u64 offset = get_unaligned_le64(index.payload + i * BW_INDEX_ROW);
		u64 count = get_unaligned_le64(index.payload + i * BW_INDEX_ROW + 8);

		if (offset % 8 || offset > end || count > DIV_ROUND_UP(end - offset, BW_BLOCK_MAX))
			return bw_damaged(file->name, end, "its index is wrong");
		section->blocks = calloc(count + 1, sizeof(*section->blocks));
		if (!section->blocks)
			return bw_error("out of memory");
		section->offset = offset;
		section->count = count;
	}
	return 0;
}

static int open_filter(struct bw_mapped *file)
{
	const struct section *header = &file->sections[BLOOMWALL_SECTION_FILTER];
	struct bw_block block;
	u64 bytes;

	if (!header->count)
		return 0;
	if (parse_at(file, header->offset, BLOOMWALL_SECTION_FILTER, &block))
		return -1;
	file->filter.approx = bw_sections_filter(file->name, &block, fetch_bits, file, &bytes);
	if (!file->filter.approx)
		return -1;
	if (file->sections[BLOOMWALL_SECTION_FILTER_BITS].count != DIV_ROUND_UP(bytes, BW_BLOCK_ROOM))
		return bw_damaged(file->name, block.offset, "its filter is incomplete");
	return 0;
}

static int map_file(struct bw_mapped *file)
{
	int fd = open(file->name, O_RDONLY | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status)) {
		file->size = status.st_size;
		errno = EFBIG;
		if ((u64)status.st_size == file->size)
			bytes = mmap(NULL, file->size, PROT_READ, MAP_SHARED, fd, 0);
	}
	if (bytes == MAP_FAILED)
		bw_error("cannot map %s: %s", file->name, strerror(errno));
	else
		file->bytes = bytes;
	if (fd >= 0)
		close(fd);
	return file->bytes ? 0 : -1;
}

struct bw_mapped *bw_mapped_open(const char *path)
{
	struct bw_mapped *file = calloc(1, sizeof(*file));

	if (!file) {
		bw_error("out of memory");
		return NULL;
	}
	file->name = path;
	memset(&file->every_shape, 0xff, sizeof(file->every_shape));
	if (map_file(file) || bw_header_parse(path, file->bytes, file->size, BW_FILE_COMPILED) ||
	    read_index(file) || open_filter(file)) {
		bw_mapped_close(file);
		return NULL;
	}
	return file;
}

void bw_mapped_close(struct bw_mapped *file)
{
	if (!file)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(file->sections); i++) {
		for (u64 number = 0; number < file->sections[i].count; number++)
			free(file->sections[i].blocks[number]);
		free(file->sections[i].blocks);
	}
	bw_approx_free(file->filter.approx);
	if (file->bytes)
		munmap((void *)file->bytes, file->size);
	free(file);
}
