/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Intersection and difference of what two sets cover. A set covers its entries, minus its
 * exceptions.
 *
 * A result never covers too much. If a part of it cannot be written as entries, that part is left
 * out, with a notice. The result keeps only those exceptions that overlap its names and URLs.
 */
#ifndef BLOOMWALL_EXTRAS_ALGEBRA_ALGEBRA_H
#define BLOOMWALL_EXTRAS_ALGEBRA_ALGEBRA_H

#include "set/set.h"

int bw_set_intersect(struct bw_set *a, struct bw_set *b, struct bw_set *result);
int bw_set_subtract(struct bw_set *a, struct bw_set *b, struct bw_set *result);
int bw_set_prune(struct bw_set **set);

#endif
