/* SPDX-License-Identifier: GPL-2.0-only */
/* The inside of a set, for the code that combines sets. */
#ifndef BLOOMWALL_SET_PARTS_H
#define BLOOMWALL_SET_PARTS_H

#include "set/union.h"
#include "set/view.h"

struct bw_set {
	struct bw_union entries, exceptions;

	/* The walk. It shortens entries.at as it gives out pieces of it. */
	enum bw_view view;
	struct bw_union *walking;
	bool spent;			/* nothing is left of walking->at */
	struct bw_key_cover excepted;
	u64 cancelled;
};

#endif
