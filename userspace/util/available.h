/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How much more memory this process can take before the OOM killer would run: the least that is
 * left to the machine, to its cgroup or to any cgroup above that. Any thread may call.
 */
#ifndef BLOOMWALL_UTIL_AVAILABLE_H
#define BLOOMWALL_UTIL_AVAILABLE_H

#include "core/util/shim.h"

/**
 * bw_memory_available() - the bytes that can be taken now
 *
 * The page cache counts as available, and swap does not. A small part of each limit is left for
 * other processes. It reads several files, so it is too slow to call for every allocation.
 *
 * Return: the number of bytes.
 */
u64 bw_memory_available(void);

/**
 * bw_memory_claim() - ask before taking more memory
 * @bytes: how much the caller is about to use
 *
 * It is cheap enough to call for every entry of a list.
 *
 * Return: whether that much is available.
 */
bool bw_memory_claim(u64 bytes);

/**
 * bw_memory_claim_file() - ask before making a file longer, since on a tmpfs that takes memory
 * @fd: the file's descriptor
 * @bytes: how much the caller is about to write
 *
 * Return: false if the file may be in memory, and that much is not available.
 */
bool bw_memory_claim_file(int fd, u64 bytes);

#endif
