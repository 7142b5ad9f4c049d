/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLOOMWALL_LISTS_MEM_H
#define BLOOMWALL_LISTS_MEM_H

#include <linux/list.h>

#include "core/util/mem.h"

u64 bw_mem_reserve(void);

bool bw_mem_available(u64 bytes);

struct bw_reserve_user {
	struct list_head link;
	struct task_struct *task;
};

void bw_mem_reserve_enter(struct bw_reserve_user *user);
void bw_mem_reserve_leave(struct bw_reserve_user *user);

void bw_mem_exit(void);

#endif
