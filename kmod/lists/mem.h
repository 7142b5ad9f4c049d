/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLOOMWALL_LISTS_MEM_H
#define BLOOMWALL_LISTS_MEM_H

#include <linux/list.h>

#include "core/util/mem.h"

/* The bytes that lists leave to the rest of the machine. */
u64 bw_mem_reserve(void);

/* Whether that many bytes are available beside the reserve. */
bool bw_mem_available(u64 bytes);

struct bw_reserve_user {
	struct list_head link;
	struct task_struct *task;
};

/**
 * bw_mem_reserve_enter() - let bw_alloc() use the reserve in this task
 * @user: must last until bw_mem_reserve_leave()
 *
 * This is for changes that free memory, which must work when the memory is full.
 */
void bw_mem_reserve_enter(struct bw_reserve_user *user);
void bw_mem_reserve_leave(struct bw_reserve_user *user);

/* Warns if anything from bw_alloc() was never freed. */
void bw_mem_exit(void);

#endif
