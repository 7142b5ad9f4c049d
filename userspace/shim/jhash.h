/* SPDX-License-Identifier: GPL-2.0-only */
/* The rounds of Bob Jenkins' lookup3, under the names that the kernel gives them. */
#ifndef BLOOMWALL_SHIM_JHASH_H
#define BLOOMWALL_SHIM_JHASH_H

#include "shim/kernel.h"

#define JHASH_INITVAL 0xdeadbeef

#define __jhash_mix(a, b, c) bw_jhash_mix(&(a), &(b), &(c))
#define __jhash_final(a, b, c) bw_jhash_final(&(a), &(b), &(c))

static __always_inline void bw_jhash_stir(u32 *x, u32 *by, u32 other, int bits)
{
	*x = (*x - *by) ^ rol32(*by, bits);
	*by += other;
}

static __always_inline void bw_jhash_mix(u32 *a, u32 *b, u32 *c)
{
	bw_jhash_stir(a, c, *b, 4);
	bw_jhash_stir(b, a, *c, 6);
	bw_jhash_stir(c, b, *a, 8);
	bw_jhash_stir(a, c, *b, 16);
	bw_jhash_stir(b, a, *c, 19);
	bw_jhash_stir(c, b, *a, 4);
}

static __always_inline void bw_jhash_final(u32 *a, u32 *b, u32 *c)
{
	*c = (*c ^ *b) - rol32(*b, 14);
	*a = (*a ^ *c) - rol32(*c, 11);
	*b = (*b ^ *a) - rol32(*a, 25);
	*c = (*c ^ *b) - rol32(*b, 16);
	*a = (*a ^ *c) - rol32(*c, 4);
	*b = (*b ^ *a) - rol32(*a, 14);
	*c = (*c ^ *b) - rol32(*b, 24);
}

#endif
