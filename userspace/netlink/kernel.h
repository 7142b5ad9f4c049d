/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The client of uapi/bloomwall.h. Everything under kernel/ reports its own failures, and then
 * returns -1 or NULL. A connection serves one thread, and one request at a time: a callback that
 * wants to ask the kernel something needs a second one.
 */
#ifndef BLOOMWALL_NETLINK_KERNEL_H
#define BLOOMWALL_NETLINK_KERNEL_H

#include "core/util/shim.h"
#include "uapi/bloomwall.h"

struct bw_kernel;

struct bw_kernel *bw_kernel_open(void);

/* For commands that put entries in: loads the module first, if need be. */
struct bw_kernel *bw_kernel_open_loading(void);

/* Abandons any change. NULL is ignored. */
void bw_kernel_close(struct bw_kernel *kernel);

/* Whether the module is loaded. It reports nothing. */
bool bw_kernel_present(void);

/* An upgrade leaves the old module running. */
#define BW_RELOAD_ADVICE \
	"to start the installed one, reboot, or run \"systemctl stop bloomwall && rmmod bloomwall && systemctl start bloomwall\""

/**
 * bw_kernel_knows() - whether the running module has a feature
 * @kernel: the connection
 * @attribute: an attribute that was added with the feature
 */
bool bw_kernel_knows(const struct bw_kernel *kernel, enum bloomwall_attribute attribute);

/**
 * bw_kernel_require() - fail unless the running module has a feature
 * @kernel: the connection
 * @attribute: an attribute that was added with the feature
 * @feature: its name for the message, such as "--use-list"
 *
 * Return: 0, or -1 after saying how to start the new module.
 */
int bw_kernel_require(const struct bw_kernel *kernel, enum bloomwall_attribute attribute,
		      const char *feature);

/* Fails unless the kernel would take that name for a list. */
int bw_validate_list_name(const char *name);

#endif
