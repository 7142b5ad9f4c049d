/* SPDX-License-Identifier: GPL-2.0-only */
/* The bound on the whole process's resident memory, past which sets go to temporary files. */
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

u64 bw_memory_bound(void);

/*
 * The bound less what is resident now, whoever took it: a decompressor counts too. It is less if
 * the available memory has shrunk. Only the thread that uses the sorters may call it.
 */
s64 bw_memory_room(void);

/* Zeroed memory from calloc(). A failure is reported. */
void *bw_memory_new(size_t size);

/* Memory that goes straight back to the system when it is released. All zeros is empty. */
struct bw_region {
	u8 *bytes;
	size_t size;
};

int bw_region_grow(struct bw_region *region, size_t size);
void bw_region_release(struct bw_region *region);

#endif
