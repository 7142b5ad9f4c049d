/* SPDX-License-Identifier: GPL-2.0-only */
/* The two ways in which a set can be walked. */
#ifndef BLOOMWALL_SET_VIEW_H
#define BLOOMWALL_SET_VIEW_H

enum bw_view {
	BW_VIEW_MINIMAL,	/* a prefix stays whole around an exception: the shortest text */
	BW_VIEW_SUBTRACTED,	/* excepted addresses are removed from the ranges of entries */
};

#endif
