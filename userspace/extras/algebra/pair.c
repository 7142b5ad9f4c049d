// SPDX-License-Identifier: GPL-2.0-only
#include "entry/range.h"
#include "extras/algebra/pair.h"

static int step(struct bw_side *side)
{
	int got = bw_set_next(side->set, &side->at);

	if (got <= 0 || side->at.exception)
		side->at.kind = BW_KINDS;
	return got < 0 ? -1 : 0;
}

/**
 * bw_pair_start() - start to iterate over two sets
 * @pair: the state; call bw_pair_release() even after a failure
 * @a: the first set
 * @b: the second set
 *
 * Return: 0, or -1 after reporting.
 */
int bw_pair_start(struct bw_pair *pair, struct bw_set *a, struct bw_set *b)
{
	*pair = (struct bw_pair){ .a.set = a, .b.set = b };
	return bw_set_rewind(a, BW_VIEW_SUBTRACTED) ?: bw_set_rewind(b, BW_VIEW_SUBTRACTED) ?:
	       step(&pair->a) ?: step(&pair->b);
}

/**
 * bw_pair_release() - free the state of an iteration, but not its sets
 * @pair: the state
 */
void bw_pair_release(struct bw_pair *pair)
{
	bw_cover_release(&pair->a.passed);
	bw_cover_release(&pair->b.passed);
}

/*
 * Splits off the longest start of A's current range that is completely inside or completely outside
 * B. Returns 1 for inside, 0 for outside, or -1.
 */
static int take_piece(struct bw_pair *pair, struct bw_entry *piece)
{
	struct bw_entry *a = &pair->a.at, *b = &pair->b.at;
	struct bw_range6 range = bw_range_of(a);
	struct bw_ip6 last = range.last;
	bool in_b = false;

	while (b->kind < a->kind ||
	       (b->kind == a->kind && bw_ip6_less(bw_range_of(b).last, range.first))) {
		if (step(&pair->b))
			return -1;
	}
	if (b->kind == a->kind) {
		struct bw_range6 other = bw_range_of(b);

		in_b = !bw_ip6_less(range.first, other.first);
		last = in_b ? other.last : bw_ip6_previous(other.first);
	}
	*piece = *a;
	if (!bw_ip6_less(last, range.last))
		return step(&pair->a) ?: in_b;
	bw_range_put(piece, range.first, last);
	bw_range_put(a, bw_ip6_next(last), range.last);
	return in_b;
}

/**
 * bw_pair_addresses() - copy the addresses of A that are in B, or those that are not
 * @pair: the state
 * @in_b: true to copy those that are in B
 * @result: receives them
 *
 * Return: 0, or -1 after reporting.
 */
int bw_pair_addresses(struct bw_pair *pair, bool in_b, struct bw_set *result)
{
	while (pair->a.at.kind < BW_KEY) {
		struct bw_entry piece;
		int found = take_piece(pair, &piece);

		if (found < 0 || (found == in_b && bw_set_add(result, &piece)))
			return -1;
	}
	return 0;
}

struct current {
	const struct bw_overlap_ops *ops;
	struct bw_key later;
	bool later_is_a;
};

static int overlap_with_earlier(void *context, struct bw_key earlier)
{
	const struct current *current = context;
	const struct bw_overlap_ops *ops = current->ops;

	if (current->later_is_a)
		return ops->overlap(ops->context, current->later, earlier);
	return ops->overlap(ops->context, earlier, current->later);
}

static int handle_key(struct bw_pair *pair, bool of_a, const struct bw_overlap_ops *ops)
{
	struct bw_side *side = of_a ? &pair->a : &pair->b, *other = of_a ? &pair->b : &pair->a;
	struct current current = { ops, side->at.key, of_a };

	if (of_a && ops->classify) {
		int covered = bw_cover_holds(&other->passed, side->at.key);

		if (covered < 0 || ops->classify(ops->context, side->at.key, covered))
			return -1;
		if (covered)
			return step(side);
	}
	return bw_cover_meet(&other->passed, side->at.key, overlap_with_earlier, &current) ?:
	       bw_cover_keep(&side->passed, side->at.key) ?: step(side);
}

/**
 * bw_pair_keys() - find the names and URLs of A and B that overlap
 * @pair: the state; remaining addresses are skipped
 * @ops: the callbacks
 *
 * Return: 0, or -1 after reporting.
 */
int bw_pair_keys(struct bw_pair *pair, const struct bw_overlap_ops *ops)
{
	const struct bw_entry *a = &pair->a.at, *b = &pair->b.at;
	int error = 0;

	while (!error && (a->kind != BW_KINDS || b->kind != BW_KINDS)) {
		/* Of two equal keys, B's is handled first, so that it is known to cover A's. */
		bool of_a = a->kind != b->kind ? a->kind < b->kind :
			    a->kind < BW_KEY || bw_key_compare(a->key, b->key) < 0;
		struct bw_side *side = of_a ? &pair->a : &pair->b;

		error = side->at.kind == BW_KEY ? handle_key(pair, of_a, ops) : step(side);
	}
	return error;
}
