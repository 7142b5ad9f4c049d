/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sets combined by what they cover, which is their entries less their exceptions. A result never
 * covers more than it should. Where entries cannot express a part of it, that part is left out,
 * with a notice. It holds only the exceptions that narrow its names and URLs.
 */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_ALGEBRA_H
#define BLOOMWALL_EXTRAS_ALGEBRA_ALGEBRA_H

#include "set/set.h"

/* Each adds to an empty set, which must then go through bw_set_prune(). */
int bw_set_intersect(struct bw_set *a, struct bw_set *b, struct bw_set *result);
int bw_set_subtract(struct bw_set *a, struct bw_set *b, struct bw_set *result);

/* Replaces a set with one that covers the same, without the exceptions that narrow nothing. */
int bw_set_prune(struct bw_set **set);

#endif
