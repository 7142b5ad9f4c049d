// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/key.h"
#include "entry/text.h"
#include "extras/algebra/algebra.h"
#include "extras/algebra/pair.h"
#include "set/parts.h"
#include "util/util.h"

/* Parts of a result that entries cannot express, and the two keys behind the first. */
struct loss {
	u64 count;
	char a[BW_TEXT_MAX], b[BW_TEXT_MAX];
};

struct work {
	struct bw_set *result;
	struct loss unmet;		/* what two keys have in common is no entry */

	/* Only when subtracting a set that has exceptions. */
	struct bw_set *covered;		/* the keys of A that an entry of B covers whole */
	struct bw_set *holes;		/* the keys of B that became exceptions */
	struct loss buried;		/* an exception to one of those */
};

static int add_key(struct bw_set *set, struct bw_key key, bool exception)
{
	return bw_set_add(set, &(struct bw_entry){ .kind = BW_KEY, .exception = exception,
						   .key = key });
}

static int lose(struct loss *loss, struct bw_key a, struct bw_key b)
{
	if (!loss->count++) {
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = a }, loss->a);
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = b }, loss->b);
	}
	return 0;
}

static void report_losses(const struct work *work)
{
	if (work->unmet.count)
		bw_notice("left out %s that no entry can express, such as that of %s and %s: a URL always covers subdomains too, and has limits; --subdomains yes widens exact names",
			  work->unmet.count == 1 ? "an overlap" : "overlaps", work->unmet.a,
			  work->unmet.b);
	if (work->buried.count)
		bw_notice("the result has @@%s, which also takes out what B spares with @@%s: an exception can have no exception (%s in all)",
			  work->buried.a, work->buried.b, bw_count_text(work->buried.count).text);
}

/* What two keys that meet have in common: the deeper host, with the longer of what follows it. */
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
		return lose(&work->unmet, a, b);
	memcpy(bytes, a_host > b_host ? a.bytes : b.bytes, host_len);
	memcpy(bytes + host_len, tail.bytes, tail.len);
	if (a_host != b_host && !bw_key_valid(both))
		return lose(&work->unmet, a, b);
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

/* Meets the keys of one set with the exceptions of another, which may be the same. */
static int meet_exceptions(struct bw_set *set, struct bw_set *owner,
			   const struct bw_meeting *meeting)
{
	struct bw_set *exceptions = bw_set_new();
	struct bw_pair pair = {};
	int error = !exceptions ? -1 : copy_key_exceptions(owner, &exceptions->entries) ?:
		    bw_pair_start(&pair, set, exceptions) ?: bw_pair_keys(&pair, meeting);

	bw_pair_release(&pair);
	bw_set_free(exceptions);
	return error;
}

static int combine(struct bw_set *a, struct bw_set *b, bool in_b, const struct bw_meeting *meeting)
{
	struct bw_set *result = ((struct work *)meeting->context)->result;
	struct bw_pair pair;
	int error = bw_pair_start(&pair, a, b) ?: bw_pair_addresses(&pair, in_b, result) ?:
		    bw_pair_keys(&pair, meeting) ?: copy_key_exceptions(a, &result->exceptions);

	bw_pair_release(&pair);
	return error;
}

int bw_set_intersect(struct bw_set *a, struct bw_set *b, struct bw_set *result)
{
	struct work work = { .result = result };
	struct bw_meeting meeting = { .met = add_overlap, .context = &work };

	if (combine(a, b, true, &meeting) || copy_key_exceptions(b, &result->exceptions))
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

static int note_buried(void *context, struct bw_key hole, struct bw_key exception)
{
	return lose(&((struct work *)context)->buried, hole, exception);
}

/*
 * A key of A that B covers whole goes, except for where B's exceptions meet it. Any other stays,
 * and each key of B that meets it becomes an exception.
 */
int bw_set_subtract(struct bw_set *a, struct bw_set *b, struct bw_set *result)
{
	struct work work = { .result = result };
	struct bw_meeting meeting = { add_hole, keep_uncovered, &work };
	struct bw_meeting exempt = { .met = add_overlap, .context = &work };
	struct bw_meeting buried = { .met = note_buried, .context = &work };
	int error;

	if (!b->exceptions.added)
		return combine(a, b, false, &meeting);
	work.covered = bw_set_new();
	work.holes = bw_set_new();
	error = !work.covered || !work.holes ? -1 : combine(a, b, false, &meeting) ?:
		meet_exceptions(work.covered, b, &exempt) ?: meet_exceptions(work.holes, b, &buried);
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

int bw_set_prune(struct bw_set **set)
{
	struct bw_set *old = *set;
	int error;

	if (!old->exceptions.added)
		return 0;
	*set = bw_set_new();
	error = !*set ? -1 : bw_set_walk(old, BW_VIEW_SUBTRACTED, copy_entry, *set) ?:
		meet_exceptions(old, old, &(struct bw_meeting){ copy_exception, NULL, *set });
	bw_set_free(old);
	return error;
}
