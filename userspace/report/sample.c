// SPDX-License-Identifier: GPL-2.0-only
#include "report/sample.h"
#include "util/util.h"

/**
 * bw_sample_init() - start an empty sample
 * @sample: the sample
 * @size: the highest number of lines to keep
 */
void bw_sample_init(struct bw_sample *sample, u64 size)
{
	*sample = (struct bw_sample){ .size = size };
	get_random_bytes(sample->random, sizeof(sample->random));
}

/**
 * bw_sample_free() - free a sample and its lines
 * @sample: the sample
 */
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

/**
 * bw_sample_draw() - decide whether the next line is kept, before it has to be formatted
 * @sample: the sample
 * @line: receives where to store the line, which must come from malloc(), or NULL to skip it
 *
 * This is reservoir sampling: line n replaces a random line with probability size / n.
 *
 * Return: 0, or -1 after reporting.
 */
int bw_sample_draw(struct bw_sample *sample, char ***line)
{
	u64 slot = sample->seen++;

	*line = NULL;
	if (slot >= sample->size)
		slot = erand48(sample->random) * sample->seen;
	else if (grow(sample))
		return -1;
	if (slot < sample->size) {
		free(sample->picks[slot].line);
		sample->picks[slot] = (struct bw_pick){ .position = sample->seen };
		*line = &sample->picks[slot].line;
	}
	return 0;
}

static int compare_positions(const void *left, const void *right)
{
	const struct bw_pick *a = left, *b = right;

	return (a->position > b->position) - (a->position < b->position);
}

/**
 * bw_sample_sort() - put the lines of a sample in their original order
 * @sample: the sample
 */
void bw_sample_sort(struct bw_sample *sample)
{
	if (sample->count)
		qsort(sample->picks, sample->count, sizeof(*sample->picks), compare_positions);
}
