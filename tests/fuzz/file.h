/* SPDX-License-Identifier: GPL-2.0-only */
/* The input as a file. */
#ifndef BLOOMWALL_FUZZ_FILE_H
#define BLOOMWALL_FUZZ_FILE_H

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "fileformat/block.h"

/* The path lasts until the next call. */
static inline const char *as_file(const u8 *data, size_t size)
{
	static char path[32];
	static int fd;

	if (!fd) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		bw_defer_errors(true);
	}
	assert(!ftruncate(fd, size) && pwrite(fd, data, size, 0) == (ssize_t)size);
	return path;
}

/* A compiled or saved file with its checksums put right, or no change would get past them. */
static inline const char *as_sealed_file(const u8 *data, size_t size)
{
	u8 *bytes = memcpy(malloc(size + 1), data, size), place[8];
	const char *path;
	u32 chain = 0;
	u64 len;

	if (size >= BW_HEADER_SIZE)
		put_unaligned_le32(crc32(0, bytes, 12), bytes + 12);
	for (size_t at = BW_HEADER_SIZE; at + BW_BLOCK_HEAD <= size; at += len) {
		u8 *head = bytes + at;

		len = BW_BLOCK_HEAD + (u64)get_unaligned_le32(head + 8) + get_unaligned_le32(head + 12);
		if (len > size - at)
			break;
		if (get_unaligned_le32(head + 4) == BW_BLOCK_END && len == BW_END_SIZE)
			put_unaligned_le32(chain, head + BW_BLOCK_HEAD);
		put_unaligned_le64(at, place);
		put_unaligned_le32(crc32(crc32(0, place, sizeof(place)), head + 4, len - 4), head);
		chain = crc32(chain, head, 4);
	}
	path = as_file(bytes, size);
	free(bytes);
	return path;
}

#endif
