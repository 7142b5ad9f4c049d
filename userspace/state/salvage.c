// SPDX-License-Identifier: GPL-2.0-only
/*
 * Blocks start at multiples of 8 bytes, and a block's checksum covers its offset, so the next whole
 * block after some damage can be found by trying each offset. What lies between is a gap.
 *
 * An ADDED block does not name its list: it belongs to the LIST before it. So after a gap that may
 * have held a LIST, added entries are left out. They could otherwise move from an allow list to one
 * that blocks.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "state/salvage.h"

#define FIRST_LIST_OFFSET (BW_HEADER_SIZE + BW_BLOCK_HEAD + 16)
#define SECTOR 4096

struct salvage {
	const char *path;
	u8 *bytes;
	size_t len;
	struct bw_saved *saved;
	struct bw_losses *losses;
	bool has_every_list;		/* as many as STATE counts */
	bool in_list;			/* an ADDED block here belongs to the last list of saved */
	bool had_gap;
};

/* Sectors that cannot be read stay zero, and so become gaps. */
static int read_file(struct salvage *salvage)
{
	int fd = open(salvage->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status)) {
		salvage->len = status.st_size;
		salvage->bytes = calloc(salvage->len / SECTOR + 1, SECTOR);
	}
	if (!salvage->bytes)
		bw_error("cannot read %s: %s", salvage->path, strerror(errno));
	for (size_t at = 0; salvage->bytes && at < salvage->len; at += SECTOR)
		(void)!pread(fd, salvage->bytes + at, SECTOR, at);
	if (fd >= 0)
		close(fd);
	return salvage->bytes ? 0 : -1;
}

/* As the block's head has it, whole or not. */
static u32 type_at(const struct salvage *salvage, size_t at)
{
	return at + 8 <= salvage->len ? get_unaligned_le32(salvage->bytes + at + 4) : 0;
}

static u64 size_at(const struct salvage *salvage, size_t at)
{
	if (at + BW_BLOCK_HEAD > salvage->len)
		return 0;
	return (u64)BW_BLOCK_HEAD + get_unaligned_le32(salvage->bytes + at + 8) +
	       get_unaligned_le32(salvage->bytes + at + 12);
}

/* Finds the first whole block from that offset on. */
static bool find_block(const struct salvage *salvage, size_t at, struct bw_block *block)
{
	for (; at < salvage->len; at += 8) {
		if (type_at(salvage, at) >= BW_BLOCK_INDEX &&
		    type_at(salvage, at) <= BW_BLOCK_NAMESPACE &&
		    bw_block_is_whole(salvage->bytes + at, salvage->len - at, at))
			return !bw_block_parse(salvage->path, salvage->bytes + at, salvage->len - at,
					       at, block);
	}
	return false;
}

static void count_lists(struct salvage *salvage)
{
	u32 expected = U32_MAX, found = 0;
	struct bw_block block;

	for (size_t at = BW_HEADER_SIZE; find_block(salvage, at, &block);
	     at = block.offset + size_at(salvage, block.offset)) {
		bw_saved_state_decode(salvage->saved, &block, &expected);
		salvage->saved->holds_content |= block.type == BW_BLOCK_INDEX;
		found += bw_block_is_list(block.type);
	}
	salvage->has_every_list = found == expected;
	salvage->losses->lists = expected != U32_MAX && found != expected;
}

/* The type of a damaged block may be wrong too, and a LIST must never be taken for an ADDED. */
static bool is_one_added_block(const struct salvage *salvage, size_t start, size_t end)
{
	static const u32 list_types[] = { BW_BLOCK_LIST, BW_BLOCK_LIST_V2 };

	if (size_at(salvage, start) != end - start || type_at(salvage, start) != BW_BLOCK_ADDED)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(list_types); i++) {
		struct bw_saved_list list = {};
		struct bw_block block = {
			.type = list_types[i],
			.len = get_unaligned_le32(salvage->bytes + start + 8),
			.payload = salvage->bytes + start + BW_BLOCK_HEAD,
		};

		if (bw_saved_list_decode(&list, &block)) {
			bw_unknown_fields_free(&list.unknown);
			return false;
		}
	}
	return true;
}

static void note_gap(struct salvage *salvage, size_t start, size_t end)
{
	u32 type = type_at(salvage, start);

	salvage->had_gap = true;
	if (end == FIRST_LIST_OFFSET && end < salvage->len)
		return;
	if (end == salvage->len && end - start <= BW_END_SIZE &&
	    (type == BW_BLOCK_END ||
	     (end - start == BW_END_SIZE && !bw_block_is_list(type) && type != BW_BLOCK_ADDED)))
		return;
	/* The gap held fields of the namespace, on which any list may depend. */
	if (salvage->has_every_list && !salvage->saved->count)
		salvage->losses->lists = true;
	if (salvage->in_list && (salvage->has_every_list || !bw_block_is_list(type)))
		salvage->losses->added[salvage->saved->count - 1] = true;
	if (!salvage->has_every_list && !is_one_added_block(salvage, start, end)) {
		salvage->losses->lists = true;
		salvage->in_list = false;
	}
}

static int take_block(struct salvage *salvage, const struct bw_block *block)
{
	struct bw_saved *saved = salvage->saved;
	struct bw_saved_list decoded = {}, *list;

	if (block->type == BW_BLOCK_ADDED && salvage->in_list) {
		if (bw_saved_added_valid(block))
			return bw_saved_append(saved->lists[saved->count - 1], block->payload,
					       block->len);
		salvage->losses->added[saved->count - 1] = true;
	}
	if (block->type == BW_BLOCK_NAMESPACE)
		return bw_saved_namespace_decode(saved, block, salvage->path);
	if (!bw_block_is_list(block->type))
		return 0;
	salvage->in_list = bw_saved_list_decode(&decoded, block) && !bw_saved_find(saved, decoded.name);
	if (!salvage->in_list) {
		bw_unknown_fields_free(&decoded.unknown);
		salvage->losses->lists = true;
		return 0;
	}
	list = bw_saved_new_list(saved);
	if (!list) {
		bw_unknown_fields_free(&decoded.unknown);
		return -1;
	}
	*list = decoded;
	return 0;
}

static int take_blocks(struct salvage *salvage)
{
	size_t at = BW_HEADER_SIZE;
	struct bw_block block;
	u32 chain = 0;

	while (find_block(salvage, at, &block)) {
		if (block.offset != at)
			note_gap(salvage, at, block.offset);
		if (block.type == BW_BLOCK_END) {
			/* Whole blocks, but of different saves: nothing says what is missing. */
			if (!salvage->had_gap &&
			    (block.len != 4 || get_unaligned_le32(block.payload) != chain))
				salvage->losses->lists = true;
			return 0;
		}
		if (take_block(salvage, &block))
			return -1;
		chain = crc32(chain, salvage->bytes + block.offset, 4);
		at = block.offset + size_at(salvage, block.offset);
	}
	note_gap(salvage, min(at, salvage->len), salvage->len);
	return 0;
}

int bw_salvage(struct bw_saved *saved, struct bw_losses *losses, const char *path)
{
	struct salvage salvage = { .path = path, .saved = saved, .losses = losses };
	int result = read_file(&salvage);

	*losses = (struct bw_losses){};
	if (!result && bw_header_is_foreign(salvage.bytes, salvage.len, BW_FILE_SAVED))
		result = bw_error("%s is not saved state that this version can read; upgrade bloomwall, or restore a backup", path);
	if (!result) {
		count_lists(&salvage);
		result = saved->holds_content ?
			 bw_error("%s includes the content of its lists, so it cannot be restored in part; restore a backup",
				  path) :
			 take_blocks(&salvage);
	}
	free(salvage.bytes);
	return result;
}
