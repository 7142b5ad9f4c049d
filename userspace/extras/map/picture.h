/* SPDX-License-Identifier: GPL-2.0-only */
/* The grid as a PNG, with the legend below it. */
#ifndef BLOOMWALL_EXTRAS_MAP_PICTURE_H
#define BLOOMWALL_EXTRAS_MAP_PICTURE_H

#include "extras/map/grid.h"
#include "util/atomic.h"

int bw_picture_write(struct bw_atomic *file, const struct bw_grid *grid);

#endif
