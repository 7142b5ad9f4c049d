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

int bw_pair_start(struct bw_pair *pair, struct bw_set *a, struct bw_set *b)
{
	*pair = (struct bw_pair){ .a.set = a, .b.set = b };
	return bw_set_rewind(a, BW_VIEW_SUBTRACTED) ?: bw_set_rewind(b, BW_VIEW_SUBTRACTED) ?:
	       step(&pair->a) ?: step(&pair->b);
}

void bw_pair_release(struct bw_pair *pair)
{
	bw_cover_release(&pair->a.passed);
	bw_cover_release(&pair->b.passed);
}

/* Takes off A's range its longest start that is all in B or all outside, and returns which. */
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

struct encounter {
	const struct bw_meeting *meeting;
	struct bw_key later;
	bool later_is_a;
};

static int meet_earlier(void *context, struct bw_key earlier)
{
	const struct encounter *encounter = context;
	const struct bw_meeting *meeting = encounter->meeting;

	if (encounter->later_is_a)
		return meeting->met(meeting->context, encounter->later, earlier);
	return meeting->met(meeting->context, earlier, encounter->later);
}

static int pass_key(struct bw_pair *pair, bool of_a, const struct bw_meeting *meeting)
{
	struct bw_side *side = of_a ? &pair->a : &pair->b, *other = of_a ? &pair->b : &pair->a;
	struct encounter encounter = { meeting, side->at.key, of_a };

	if (of_a && meeting->sift) {
		int covered = bw_cover_holds(&other->passed, side->at.key);

		if (covered < 0 || meeting->sift(meeting->context, side->at.key, covered))
			return -1;
		if (covered)
			return step(side);
	}
	return bw_cover_meet(&other->passed, side->at.key, meet_earlier, &encounter) ?:
	       bw_cover_keep(&side->passed, side->at.key) ?: step(side);
}

int bw_pair_keys(struct bw_pair *pair, const struct bw_meeting *meeting)
{
	const struct bw_entry *a = &pair->a.at, *b = &pair->b.at;
	int error = 0;

	while (!error && (a->kind != BW_KINDS || b->kind != BW_KINDS)) {
		/* B goes first on a tie, so that it is seen to cover A. */
		bool of_a = a->kind != b->kind ? a->kind < b->kind :
			    a->kind < BW_KEY || bw_key_compare(a->key, b->key) < 0;
		struct bw_side *side = of_a ? &pair->a : &pair->b;

		error = side->at.kind == BW_KEY ? pass_key(pair, of_a, meeting) : step(side);
	}
	return error;
}
