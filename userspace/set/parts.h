/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of a set, for the code that combines sets. */
#ifndef BLOOMWALL_SET_PARTS_H
#define BLOOMWALL_SET_PARTS_H

#include "set/union.h"
#include "set/view.h"

struct bw_set {
	struct bw_union entries, exceptions;

	/* The state of a walk, which shortens entries.at as it returns parts of it. */
	enum bw_view view;
	struct bw_union *walking;
	bool spent;			/* nothing is left of walking->at */
	struct bw_key_cover excepted;
	u64 cancelled;
};

#endif
