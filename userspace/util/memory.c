// SPDX-License-Identifier: GPL-2.0-only
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "util/available.h"
#include "util/memory.h"
#include "util/util.h"

/* The memory that reading and merging need in addition to the program, even for a small input. */
#define WORKING_MINIMUM (4 << 20)

#define DEFAULT_BOUND (1 << 30)
#define LOOK_INTERVAL_MS 20

static _Atomic size_t bound;		/* 0 until it is first needed */

static u64 resident(void)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[128];
	u64 pages = 0;

	if (!file)
		return 0;
	if (fgets(line, sizeof(line), file))
		pages = strtoull(line + strcspn(line, " "), NULL, 10);
	fclose(file);
	return pages * sysconf(_SC_PAGESIZE);
}

u64 bw_memory_bound(void)
{
	/* The other half is for the kernel's copy of a list, and for files on a tmpfs. */
	if (!bound)
		bound = min_t(u64, DEFAULT_BOUND, resident() + bw_memory_available() / 2);
	return bound;
}

/* The most that could be resident now. It changes with other processes and our tmpfs files. */
static u64 ceiling(u64 resident_now)
{
	static u64 looked_at, bytes;
	struct timespec time;
	u64 now;

	clock_gettime(CLOCK_MONOTONIC, &time);
	now = time.tv_sec * 1000ULL + time.tv_nsec / 1000000;
	if (!bytes || now - looked_at >= LOOK_INTERVAL_MS) {
		looked_at = now;
		bytes = resident_now + bw_memory_available() / 4 * 3;
	}
	return bytes;
}

s64 bw_memory_room(void)
{
	u64 used = resident();

	return (s64)min(bw_memory_bound(), ceiling(used)) - (s64)used;
}

u64 bw_memory_set_bound(u64 bytes)
{
	bound = min(min_t(u64, bytes, SIZE_MAX / 2), ceiling(resident()));
	return resident() + WORKING_MINIMUM;
}

void *bw_memory_new(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		bw_error("out of memory");
	return memory;
}

int bw_region_grow(struct bw_region *region, size_t size)
{
	void *bytes;

	if (size <= region->size)
		return 0;
	if (!bw_memory_claim(size - region->size))
		return bw_error("too little memory is available to sort the input; free some memory, and if $TMPDIR or /var/tmp is a tmpfs, set TMPDIR to a directory on a disk");
	if (region->bytes)
		bytes = mremap(region->bytes, region->size, size, MREMAP_MAYMOVE);
	else
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (bytes == MAP_FAILED)
		return bw_error("out of memory below the bound of %s: give a smaller --memory",
				bw_size_text(bw_memory_bound()).text);
	madvise(bytes, size, MADV_HUGEPAGE);
	*region = (struct bw_region){ bytes, size };
	return 0;
}

void bw_region_release(struct bw_region *region)
{
	if (region->bytes)
		munmap(region->bytes, region->size);
	*region = (struct bw_region){};
}
