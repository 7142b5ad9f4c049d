/* SPDX-License-Identifier: GPL-2.0-only */
/* The bound on the process's resident memory. Sets that do not fit go to temporary files. */
#ifndef BLOOMWALL_UTIL_MEMORY_H
#define BLOOMWALL_UTIL_MEMORY_H

#include "core/util/shim.h"

/**
 * bw_memory_set_bound() - replace the default bound of 1 GiB
 * @bytes: the new bound. Like the default, it is lowered to what the machine and cgroup can give.
 *
 * Return: the least memory that the program needs, whatever the bound is.
 */
u64 bw_memory_set_bound(u64 bytes);

/**
 * bw_memory_bound() - get the bound on resident memory
 *
 * Return: the bound in bytes.
 */
u64 bw_memory_bound(void);

/**
 * bw_memory_room() - find how much more memory may be used
 *
 * All resident memory counts, including that of a decompressor. The result is lower if the system's
 * available memory has shrunk. Only the thread that uses the sorters may call this.
 *
 * Return: the bound minus what is resident now, which may be negative.
 */
s64 bw_memory_room(void);

/**
 * bw_memory_new() - allocate zeroed memory with calloc()
 * @size: the number of bytes
 *
 * Return: the memory, or NULL after reporting.
 */
void *bw_memory_new(size_t size);

/* Memory that goes straight back to the system when it is released. All zeros is empty. */
struct bw_region {
	u8 *bytes;
	size_t size;
};

/**
 * bw_region_grow() - make a region larger, which may move it
 * @region: the region
 * @size: the least size that it must have
 *
 * Return: 0, or -1 after reporting.
 */
int bw_region_grow(struct bw_region *region, size_t size);

/**
 * bw_region_release() - return a region's memory to the system
 * @region: is left empty
 */
void bw_region_release(struct bw_region *region);

#endif
