/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The client of uapi/bloomwall.h. Everything under kernel/ reports its own failures, and then
 * returns -1 or NULL. A connection serves one thread, and one request at a time: a callback that
 * wants to ask the kernel something needs a second one.
 */
#ifndef BLOOMWALL_KERNEL_KERNEL_H
#define BLOOMWALL_KERNEL_KERNEL_H

#include "core/shim.h"

struct bw_kernel;

struct bw_kernel *bw_kernel_open(void);

/* For commands that put entries in: loads the module first, if need be. */
struct bw_kernel *bw_kernel_open_loading(void);

/* Abandons any change. NULL is ignored. */
void bw_kernel_close(struct bw_kernel *kernel);

/* Whether the module is loaded. It reports nothing. */
bool bw_kernel_present(void);

/* Fails unless the kernel would take that name for a list. */
int bw_validate_list_name(const char *name);

#endif
