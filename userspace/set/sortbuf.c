// SPDX-License-Identifier: GPL-2.0-only
#include "set/sortbuf.h"

void bw_sortbufs_release(struct bw_sortbufs *buffers)
{
	bw_region_release(&buffers->numbers.items);
	bw_region_release(&buffers->numbers.sorted);
	bw_region_release(&buffers->strings.items);
	bw_region_release(&buffers->strings.sorted);
	*buffers = (struct bw_sortbufs){};
}

static size_t sorting_size(const struct bw_sortbufs *buffers)
{
	return buffers->numbers.used + buffers->strings.count * sizeof(struct bw_string);
}

size_t bw_sortbufs_size(const struct bw_sortbufs *buffers)
{
	return buffers->numbers.used + buffers->strings.used + sorting_size(buffers);
}

size_t bw_sortbufs_untouched(const struct bw_sortbufs *buffers)
{
	return buffers->numbers.items.size - buffers->numbers.used +
	       buffers->strings.items.size - buffers->strings.used + sorting_size(buffers);
}

int bw_sortbufs_sort(struct bw_sortbufs *buffers)
{
	struct bw_sortbuf *numbers = &buffers->numbers, *strings = &buffers->strings;
	const u8 *record = strings->items.bytes;
	struct bw_string *index;

	if (bw_region_grow(&numbers->sorted, numbers->used))
		return -1;
	bw_radix_numbers((u32 *)numbers->items.bytes, (u32 *)numbers->sorted.bytes, numbers->count);
	bw_region_release(&numbers->items);

	if (bw_region_grow(&strings->sorted, strings->count * sizeof(*index)))
		return -1;
	index = (struct bw_string *)strings->sorted.bytes;
	for (size_t i = 0; i < strings->count; i++) {
		index[i].record = record;
		record += 2 + get_unaligned_le16(record);
	}
	bw_radix_strings(index, strings->count);
	return 0;
}

struct bw_merger *bw_sortbufs_merge(const struct bw_sortbufs *buffers)
{
	const struct bw_sortbuf *numbers = &buffers->numbers, *strings = &buffers->strings;
	struct bw_merger *merger = bw_merger_new(2);

	if (merger && numbers->count)
		bw_merger_add_numbers(merger, (u32 *)numbers->sorted.bytes, numbers->count);
	if (merger && strings->count)
		bw_merger_add_strings(merger, (struct bw_string *)strings->sorted.bytes,
				      strings->count);
	return merger;
}

int bw_sortbufs_write(struct bw_sortbufs *buffers, struct bw_spool *spool)
{
	int error = bw_sortbufs_sort(buffers) ?: bw_merger_write(bw_sortbufs_merge(buffers), spool);

	bw_sortbufs_release(buffers);
	return error;
}
