// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/key.h"
#include "entry/text.h"
#include "extras/algebra/algebra.h"
#include "extras/algebra/pair.h"
#include "set/parts.h"
#include "set/set.h"
#include "util/util.h"

/*
 * Counts the parts of a result that cannot be written as entries. The first is kept as an example.
 */
struct loss {
	u64 count;
	char a[BW_TEXT_MAX], b[BW_TEXT_MAX];
};

struct work {
	struct bw_set *result;
	struct loss invalid;		/* the overlap of two keys is not a valid entry */

	/* Only when subtracting a set that has exceptions. */
	struct bw_set *covered;		/* the keys of A that an entry of B covers completely */
	struct bw_set *holes;		/* the keys of B that became exceptions */
	struct loss nested;		/* B has an exception inside one of those */
};

static int add_key(struct bw_set *set, struct bw_key key, bool exception)
{
	return bw_set_add(set, &(struct bw_entry){ .kind = BW_KEY, .exception = exception,
						   .key = key });
}

static int count_loss(struct loss *loss, struct bw_key a, struct bw_key b)
{
	if (!loss->count++) {
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = a }, loss->a);
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = b }, loss->b);
	}
	return 0;
}

static void report_losses(const struct work *work)
{
	if (work->invalid.count)
		bw_notice("left out %s that no entry can express, such as that of %s and %s: a URL entry always covers subdomains too, and its size is limited; use --subdomains yes to make exact names cover their subdomains",
			  work->invalid.count == 1 ? "an overlap" : "overlaps", work->invalid.a,
			  work->invalid.b);
	if (work->nested.count)
		bw_notice("the result has @@%s, which also removes what B's exception @@%s would have kept, because an exception cannot have an exception (%s in all); check these entries",
			  work->nested.a, work->nested.b, bw_count_text(work->nested.count).text);
}

/* Adds the overlap of two keys: the more specific host, followed by the longer of the two tails. */
static int add_overlap(void *context, struct bw_key a, struct bw_key b)
{
	u32 a_host = bw_key_host_len(a), b_host = bw_key_host_len(b);
	struct bw_key a_tail = { a.bytes + a_host, a.len - a_host };
	struct bw_key b_tail = { b.bytes + b_host, b.len - b_host };
	struct bw_key tail = a_tail.len > b_tail.len ? a_tail : b_tail;
	u8 bytes[BW_HOST_ROOM + BLOOMWALL_MAX_KEY];
	u32 host_len = max(a_host, b_host);
	struct bw_key both = { bytes, host_len + tail.len };
	struct work *work = context;

	if (a_tail.len && b_tail.len && a_tail.bytes[0] != b_tail.bytes[0])
		return count_loss(&work->invalid, a, b);
	memcpy(bytes, a_host > b_host ? a.bytes : b.bytes, host_len);
	memcpy(bytes + host_len, tail.bytes, tail.len);
	if (a_host != b_host && !bw_key_valid(both))
		return count_loss(&work->invalid, a, b);
	return add_key(work->result, both, false);
}

/* Adds a set's exceptions for names and URLs to another set's entries or exceptions. */
static int copy_key_exceptions(struct bw_set *from, struct bw_union *to)
{
	struct bw_union *exceptions = &from->exceptions;
	int error = bw_union_rewind(exceptions);

	while (!error && exceptions->at.kind != BW_KINDS) {
		if (exceptions->at.kind == BW_KEY && bw_union_add(to, &exceptions->at))
			return -1;
		error = bw_union_step(exceptions);
	}
	return error;
}

/* Finds the overlaps between the keys of @set and the exceptions of @owner, which may be @set. */
static int overlap_exceptions(struct bw_set *set, struct bw_set *owner,
			   const struct bw_overlap_ops *ops)
{
	struct bw_set *exceptions = bw_set_new();
	struct bw_pair pair = {};
	int error = !exceptions ? -1 : copy_key_exceptions(owner, &exceptions->entries) ?:
		    bw_pair_start(&pair, set, exceptions) ?: bw_pair_keys(&pair, ops);

	bw_pair_release(&pair);
	bw_set_free(exceptions);
	return error;
}

static int combine(struct bw_set *a, struct bw_set *b, bool in_b, const struct bw_overlap_ops *ops)
{
	struct bw_set *result = ((struct work *)ops->context)->result;
	struct bw_pair pair;
	int error = bw_pair_start(&pair, a, b) ?: bw_pair_addresses(&pair, in_b, result) ?:
		    bw_pair_keys(&pair, ops) ?: copy_key_exceptions(a, &result->exceptions);

	bw_pair_release(&pair);
	return error;
}

/**
 * bw_set_intersect() - compute what both sets cover
 * @a: the first set
 * @b: the second set
 * @result: an empty set, which must be passed to bw_set_prune() afterwards
 *
 * Return: 0, or -1 after reporting.
 */
int bw_set_intersect(struct bw_set *a, struct bw_set *b, struct bw_set *result)
{
	struct work work = { .result = result };
	struct bw_overlap_ops ops = { .overlap = add_overlap, .context = &work };

	if (combine(a, b, true, &ops) || copy_key_exceptions(b, &result->exceptions))
		return -1;
	report_losses(&work);
	return 0;
}

static int keep_uncovered(void *context, struct bw_key a, bool covered)
{
	struct work *work = context;
	struct bw_set *to = covered ? work->covered : work->result;

	return to ? add_key(to, a, false) : 0;
}

static int add_hole(void *context, struct bw_key a, struct bw_key b)
{
	struct work *work = context;

	(void)a;
	return add_key(work->result, b, true) ?: work->holes ? add_key(work->holes, b, false) : 0;
}

static int count_nested(void *context, struct bw_key hole, struct bw_key exception)
{
	return count_loss(&((struct work *)context)->nested, hole, exception);
}

/**
 * bw_set_subtract() - compute what one set covers and another does not
 * @a: the set to subtract from
 * @b: the set to subtract
 * @result: an empty set, which must be passed to bw_set_prune() afterwards
 *
 * A key of A that B covers completely is removed, apart from its overlap with B's exceptions. Any
 * other key of A stays, and each key of B that overlaps it becomes an exception.
 *
 * Return: 0, or -1 after reporting.
 */
int bw_set_subtract(struct bw_set *a, struct bw_set *b, struct bw_set *result)
{
	struct work work = { .result = result };
	struct bw_overlap_ops ops = { add_hole, keep_uncovered, &work };
	struct bw_overlap_ops exempt = { .overlap = add_overlap, .context = &work };
	struct bw_overlap_ops nested = { .overlap = count_nested, .context = &work };
	int error;

	if (!b->exceptions.added)
		return combine(a, b, false, &ops);
	work.covered = bw_set_new();
	work.holes = bw_set_new();
	error = !work.covered || !work.holes ? -1 : combine(a, b, false, &ops) ?:
		overlap_exceptions(work.covered, b, &exempt) ?:
		overlap_exceptions(work.holes, b, &nested);
	if (!error)
		report_losses(&work);
	bw_set_free(work.covered);
	bw_set_free(work.holes);
	return error;
}

static int copy_entry(void *set, const struct bw_entry *entry)
{
	return entry->exception ? 0 : bw_set_add(set, entry);
}

static int copy_exception(void *set, struct bw_key entry, struct bw_key exception)
{
	(void)entry;
	return add_key(set, exception, true);
}

/**
 * bw_set_prune() - remove the exceptions that have no effect
 * @set: is replaced with a set that covers the same; the caller frees it even after a failure
 *
 * Return: 0, or -1 after reporting.
 */
int bw_set_prune(struct bw_set **set)
{
	struct bw_set *old = *set;
	int error;

	if (!old->exceptions.added)
		return 0;
	*set = bw_set_new();
	error = !*set ? -1 : bw_set_walk(old, BW_VIEW_SUBTRACTED, copy_entry, *set) ?:
		overlap_exceptions(old, old,
				   &(struct bw_overlap_ops){ copy_exception, NULL, *set });
	bw_set_free(old);
	return error;
}
