/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Flags on entries, for rules whose meaning depends on other rules. A tree starts as NULL. An
 * entry and the exception for it share their flags.
 */
#ifndef BLOOMWALL_READ_PARSER_MARKS_H
#define BLOOMWALL_READ_PARSER_MARKS_H

#include "core/util/entry.h"

u64 bw_marks_get(void *tree, const struct bw_entry *entry);

/* These return 0, or -1 after reporting. */
int bw_marks_set(void **tree, const struct bw_entry *entry, u64 flags);
int bw_marks_set_above(void **tree, const struct bw_entry *entry, u64 flags);

void bw_marks_clear(void *tree, const struct bw_entry *entry, u64 flags);

/*
 * "Above" an entry are the other keys that cover it: above =b.a.example are b.a.example, a.example
 * and *.example. Nothing is above an address.
 */
u64 bw_marks_above(void *tree, const struct bw_entry *entry);

/* Sets flags on each key above the entry that has one of the wanted flags. */
void bw_marks_add_above(void *tree, const struct bw_entry *entry, u64 wanted, u64 flags);

static inline u64 bw_marks_covering(void *tree, const struct bw_entry *entry)
{
	return bw_marks_get(tree, entry) | bw_marks_above(tree, entry);
}

/* Returns the exact form of a name, without subdomains. The new key is written to room. */
struct bw_entry bw_exact_name(struct bw_key name, u8 *room);

/* Allocates a node for a tsearch() tree, if enough memory is available. Reports a failure. */
void *bw_marks_allocate(size_t size);

void bw_marks_free(void *tree);

#endif
