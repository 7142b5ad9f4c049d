/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The core builds in the kernel and in userspace. It is written against the kernel's names, and
 * this gives userspace the few that it uses.
 */
#ifndef BLOOMWALL_CORE_UTIL_SHIM_H
#define BLOOMWALL_CORE_UTIL_SHIM_H

#ifdef __KERNEL__

#include <crypto/sha2.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/prefetch.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/types.h>

#include "compat.h"

#else
#include "shim/kernel.h"
#endif

#endif
