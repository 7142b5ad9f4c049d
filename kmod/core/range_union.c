// SPDX-License-Identifier: GPL-2.0-only
#include "core/mem.h"
#include "core/range_union.h"

struct head {
	struct bw_range6 range;
	void *stream;
};

static bool starts_earlier(const struct head *a, const struct head *b)
{
	return bw_ip6_less(a->range.first, b->range.first);
}

static void sift_down(struct head *heap, unsigned int count, unsigned int at)
{
	struct head moving = heap[at];
	unsigned int child;

	for (; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && starts_earlier(&heap[child + 1], &heap[child]);
		if (!starts_earlier(&heap[child], &moving))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static int drain(const struct bw_range_union *job, struct head *heap, unsigned int count)
{
	struct bw_range6 held = heap->range;

	for (u32 steps = 1; count; steps++) {
		if (bw_ip6_less(held.last, heap->range.first)) {
			int error = job->add(job->builder, &held);

			if (error)
				return error;
			held = heap->range;
		} else if (bw_ip6_less(held.last, heap->range.last)) {
			held.last = heap->range.last;
		}
		if (!job->step(heap->stream, &heap->range))
			*heap = heap[--count];
		sift_down(heap, count, 0);
		if (!(steps % 4096))
			cond_resched();
	}
	return job->add(job->builder, &held);
}

int bw_range_union(const struct bw_range_union *job)
{
	struct head *heap = bw_alloc(job->count * sizeof(*heap));
	unsigned int count = 0;
	int error;

	if (!heap)
		return -ENOMEM;
	for (unsigned int i = 0; i < job->count; i++) {
		heap[count].stream = job->streams + i * job->stream_size;
		count += job->step(heap[count].stream, &heap[count].range);
	}
	for (unsigned int at = count / 2; at--;)
		sift_down(heap, count, at);
	error = count ? drain(job, heap, count) : 0;
	bw_free(heap, job->count * sizeof(*heap));
	return error;
}
