/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The union of some entries, which is walked as the fewest ranges and keys. It has no exceptions: a
 * set is one union minus another.
 */
#ifndef BLOOMWALL_SET_UNION_H
#define BLOOMWALL_SET_UNION_H

#include "set/cover.h"
#include "set/sorter.h"

struct bw_union {
	struct bw_entry at;		/* the current entry; its kind is BW_KINDS at the end */
	u64 added;
	u64 duplicates;			/* entries so far that another one covers */

	struct bw_sorter *sorter;
	struct bw_entry ahead;		/* read from the sorter, but not part of at */
	bool has_ahead;
	struct bw_key_cover passed;
};

/* The union must be zeroed first. Release it even after an error. */
int bw_union_init(struct bw_union *all);
void bw_union_release(struct bw_union *all);

/* Adds an entry. An exception is added as an ordinary entry. */
int bw_union_add(struct bw_union *all, const struct bw_entry *entry);

/* These move to the first entry and to the next one. They return 0, or -1 after an error. */
int bw_union_rewind(struct bw_union *all);
int bw_union_step(struct bw_union *all);

/**
 * bw_union_skip_to() - move to the first entry that does not end before an address
 * @all: the union
 * @kind: the address family
 * @address: the address
 *
 * Return: 0, or -1 after reporting an error.
 */
int bw_union_skip_to(struct bw_union *all, enum bw_kind kind, struct bw_ip6 address);

/**
 * bw_union_holds() - test whether the union covers everything that a key covers
 * @all: the union
 * @seen: the state between calls. Clear it at each rewind.
 * @key: the key. Keys must come in ascending order.
 *
 * Return: 1, 0, or -1 after reporting an error.
 */
int bw_union_holds(struct bw_union *all, struct bw_key_cover *seen, struct bw_key key);

#endif
