/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keys arrive in ascending order. This remembers those that can still overlap a later key.
 *
 * A name sorts directly before everything that it covers, so only one name is remembered. A URL
 * also covers its path on subdomains, and those sort after every URL of its own host.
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

/* In the calls below, each key must be equal to or above the one before. */

/**
 * bw_cover_add() - remember a key, unless it is covered
 * @cover: the remembered keys
 * @key: the next key
 *
 * Return: 1 if it was remembered, 0 if it is covered, or -1 after reporting an error.
 */
int bw_cover_add(struct bw_key_cover *cover, struct bw_key key);

/**
 * bw_cover_keep() - remember a key that is known not to be covered
 * @cover: the remembered keys
 * @key: the next key
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_cover_keep(struct bw_key_cover *cover, struct bw_key key);

/**
 * bw_cover_holds() - test whether one remembered key covers everything that a key covers
 * @cover: the remembered keys
 * @key: the next key
 *
 * Return: 1, 0, or -1 after reporting an error.
 */
int bw_cover_holds(struct bw_key_cover *cover, struct bw_key key);

/**
 * bw_cover_meet() - find the remembered keys that overlap a key
 * @cover: the remembered keys
 * @key: the next key
 * @met: is called with each of them
 * @context: is passed to @met
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_cover_meet(struct bw_key_cover *cover, struct bw_key key,
		  int (*met)(void *context, struct bw_key earlier), void *context);

#endif
