// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "core/util/mem.h"
#include "util/available.h"

#define CACHE_LINE 64
#define LARGE_PAGE (2 << 20)

void *bw_alloc(size_t size)
{
	void *memory;

	if (!bw_memory_claim(size))
		return NULL;
	if (size < LARGE_PAGE)
		return posix_memalign(&memory, CACHE_LINE, size) ? NULL : memset(memory, 0, size);

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, size, MADV_HUGEPAGE);
	return memory;
}

void bw_free(void *memory, size_t size)
{
	if (size < LARGE_PAGE)
		free(memory);
	else if (memory)
		munmap(memory, size);
}

size_t bw_footprint(size_t size)
{
	return size;
}

bool bw_fits(u64 bytes)
{
	return bytes == (size_t)bytes && bw_memory_claim(bytes);
}
