// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ordering entries by count needs a second sort, so as few entries as possible go into it.
 *
 * Without a limit, the two lowest counts are not sorted. Nearly all entries have one of them, and
 * each gets a separate walk over the histogram. With a limit, an entry is dropped once enough
 * earlier entries are at least as frequent, because earlier entries win ties.
 */
#include "extras/count/histogram.h"
#include "set/sorter.h"

#define WALKED_COUNTS 2
#define TRACKED_COUNTS 4096

struct ranking {
	struct bw_selection selection;
	bw_counted_fn *take;
	void *context;

	struct bw_sorter *sorter;
	u64 floor;			/* the least count that goes into the sorter */
	u64 from_floor;			/* how many in there have at least that */
	u64 having[TRACKED_COUNTS];	/* entries, indexed by count - selection.least */
	u64 wanted;			/* the count that the current walk selects */
};

static int sort_frequent(void *context, const struct bw_entry *entry, u64 count)
{
	struct ranking *ranking = context;
	u64 least = ranking->selection.least;
	u8 code[BW_CODE_MAX];

	if (count < least || count > ranking->selection.most)
		return 0;
	if (count - least < TRACKED_COUNTS)
		ranking->having[count - least]++;
	if (count < ranking->floor)
		return 0;
	ranking->from_floor++;
	while (ranking->from_floor >= ranking->selection.limit &&
	       ranking->floor - least < TRACKED_COUNTS)
		ranking->from_floor -= ranking->having[ranking->floor++ - least];
	put_unaligned_be64(~count, code);
	return bw_sorter_add(ranking->sorter, (struct bw_key){
		code, sizeof(count) + bw_encode(entry, code + sizeof(count)) });
}

static int take_sorted(struct ranking *ranking)
{
	int got = bw_sorter_rewind(ranking->sorter);

	for (u64 taken = 0; got >= 0 && taken < ranking->selection.limit; taken++) {
		struct bw_entry entry;
		struct bw_key code;
		u64 once;

		got = bw_sorter_next(ranking->sorter, &code, &once);
		if (got <= 0)
			break;
		bw_decode((struct bw_key){ code.bytes + sizeof(u64), code.len - sizeof(u64) }, &entry);
		got = ranking->take(ranking->context, &entry, ~get_unaligned_be64(code.bytes));
	}
	return got < 0 ? -1 : 0;
}

static int take_wanted(void *context, const struct bw_entry *entry, u64 count)
{
	struct ranking *ranking = context;

	return count == ranking->wanted ? ranking->take(ranking->context, entry, count) : 0;
}

/**
 * bw_histogram_rank() - visit the selected entries, the most frequent first
 * @histogram: the histogram
 * @selection: which counts, and how many entries
 * @take: called with each entry and its count; equal counts are in the order of a set
 * @context: for @take
 *
 * Return: 0, or -1 after reporting.
 */
int bw_histogram_rank(struct bw_histogram *histogram, const struct bw_selection *selection,
		      bw_counted_fn *take, void *context)
{
	unsigned int walks = selection->limit == U64_MAX ? WALKED_COUNTS : 0;
	struct ranking ranking = { .selection = *selection, .take = take, .context = context,
				   .floor = selection->least + walks, .wanted = selection->least };
	int error;

	if (walks && selection->least == selection->most)
		return bw_histogram_walk(histogram, take_wanted, &ranking);
	ranking.sorter = bw_sorter_new();
	if (!ranking.sorter)
		return -1;
	error = bw_histogram_walk(histogram, sort_frequent, &ranking) ?: take_sorted(&ranking);
	bw_sorter_free(ranking.sorter);
	while (!error && walks--) {
		ranking.wanted = selection->least + walks;
		if (ranking.having[walks])
			error = bw_histogram_walk(histogram, take_wanted, &ranking);
	}
	return error;
}
