// SPDX-License-Identifier: GPL-2.0-only
#include "report/sample.h"
#include "util/util.h"

void bw_sample_init(struct bw_sample *sample, u64 size)
{
	*sample = (struct bw_sample){ .size = size };
	get_random_bytes(sample->random, sizeof(sample->random));
}

void bw_sample_free(struct bw_sample *sample)
{
	for (size_t i = 0; i < sample->count; i++)
		free(sample->picks[i].line);
	free(sample->picks);
}

static int grow(struct bw_sample *sample)
{
	if (sample->count == sample->room) {
		size_t room = 2 * sample->room + 16;
		struct bw_pick *picks = reallocarray(sample->picks, room, sizeof(*picks));

		if (!picks)
			return bw_error("out of memory");
		sample->picks = picks;
		sample->room = room;
	}
	sample->picks[sample->count++].line = NULL;
	return 0;
}

/* Reservoir sampling: the nth line displaces a random pick, with chance size / n. */
int bw_sample_draw(struct bw_sample *sample, char ***place)
{
	u64 slot = sample->seen++;

	*place = NULL;
	if (slot >= sample->size)
		slot = erand48(sample->random) * sample->seen;
	else if (grow(sample))
		return -1;
	if (slot < sample->size) {
		free(sample->picks[slot].line);
		sample->picks[slot] = (struct bw_pick){ .position = sample->seen };
		*place = &sample->picks[slot].line;
	}
	return 0;
}

static int compare_positions(const void *left, const void *right)
{
	const struct bw_pick *a = left, *b = right;

	return (a->position > b->position) - (a->position < b->position);
}

void bw_sample_sort(struct bw_sample *sample)
{
	if (sample->count)
		qsort(sample->picks, sample->count, sizeof(*sample->picks), compare_positions);
}
