/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Of keys that pass in ascending order, remembers those that later ones can still meet.
 *
 * A name comes straight before all that it covers, so one is enough to remember. A URL is not
 * that kind: it also covers its path on subdomains, which come after every URL of its own host.
 *
 *	example.h.<PATH>a		level 0, for h.example
 *	example.h.<PATH>b		level 0
 *	example.h.s.<PATH>a<PATH>x	covered: found by a binary search of level 0
 *	example.h.s.<PATH>c		level 1, for s.h.example
 *	example.h.t.<PATH>c		level 1 is dropped, and begun again for t.h.example
 *
 * One host may have any number of URLs, so the levels are stacked in a spool.
 */
#ifndef BLOOMWALL_SET_COVER_H
#define BLOOMWALL_SET_COVER_H

#include "core/util/canon.h"
#include "util/spool.h"

/* All zeros is empty. */
struct bw_key_cover {
	u8 name[BW_HOST_ROOM];		/* the last name or exact name */
	u32 name_len;

	u8 host[BW_HOST_ROOM];		/* of the deepest level */
	struct bw_cover_level {
		u32 host_len;
		u64 first, end;		/* its URLs, by number */
		u64 offset;		/* of its first tail */
	} levels[BW_HOST_ROOM / 2];
	u32 depth;
	struct bw_spool tails;		/* what follows the host in each URL */
	struct bw_spool offsets;	/* where each of those starts and ends */
};

void bw_cover_clear(struct bw_key_cover *cover);
void bw_cover_release(struct bw_key_cover *cover);

/* From one of these calls to the next, keys must not descend. Each returns -1 on failure. */

/* Remembers a key, unless it is covered. Returns whether it was new. */
int bw_cover_add(struct bw_key_cover *cover, struct bw_key key);

/* Remembers a key that is known not to be covered. Returns 0. */
int bw_cover_keep(struct bw_key_cover *cover, struct bw_key key);

/* Returns whether one remembered key covers all that this one does. */
int bw_cover_holds(struct bw_key_cover *cover, struct bw_key key);

/* Calls met() for each remembered key that covers anything that this one does. */
int bw_cover_meet(struct bw_key_cover *cover, struct bw_key key,
		  int (*met)(void *context, struct bw_key earlier), void *context);

#endif
