/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between Linux 6.1 and the newest kernel. The module uses the newest names, and
 * this supplies them to older kernels. Stable kernels backport, so nothing here tests a version
 * number: Kbuild defines HAVE_NAME for each name in bloomwall_probes that the headers declare.
 */
#ifndef BLOOMWALL_COMPAT_H
#define BLOOMWALL_COMPAT_H

#include <crypto/aes.h>
#include <linux/workqueue.h>

#ifdef HAVE_linux_unaligned_h
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef HAVE_aes_prepareenckey
#define aes_enckey crypto_aes_ctx
#define aes_prepareenckey aes_expandkey
#endif

#ifndef HAVE_system_dfl_wq
#define system_dfl_wq system_unbound_wq
#endif

#if !defined(__uninitialized) && __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#elif !defined(__uninitialized)
#define __uninitialized
#endif

#endif
