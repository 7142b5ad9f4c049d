// SPDX-License-Identifier: GPL-2.0-only
#include "set/sortbuf.h"

void bw_piles_release(struct bw_piles *piles)
{
	bw_region_release(&piles->numbers.items);
	bw_region_release(&piles->numbers.sorted);
	bw_region_release(&piles->strings.items);
	bw_region_release(&piles->strings.sorted);
	*piles = (struct bw_piles){};
}

static size_t sorting_size(const struct bw_piles *piles)
{
	return piles->numbers.used + piles->strings.count * sizeof(struct bw_string);
}

size_t bw_piles_size(const struct bw_piles *piles)
{
	return piles->numbers.used + piles->strings.used + sorting_size(piles);
}

size_t bw_piles_untouched(const struct bw_piles *piles)
{
	return piles->numbers.items.size - piles->numbers.used +
	       piles->strings.items.size - piles->strings.used + sorting_size(piles);
}

int bw_piles_sort(struct bw_piles *piles)
{
	struct bw_pile *numbers = &piles->numbers, *strings = &piles->strings;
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

struct bw_merger *bw_piles_merge(const struct bw_piles *piles)
{
	const struct bw_pile *numbers = &piles->numbers, *strings = &piles->strings;
	struct bw_merger *merger = bw_merger_new(2);

	if (merger && numbers->count)
		bw_merger_add_numbers(merger, (u32 *)numbers->sorted.bytes, numbers->count);
	if (merger && strings->count)
		bw_merger_add_strings(merger, (struct bw_string *)strings->sorted.bytes,
				      strings->count);
	return merger;
}

int bw_piles_write(struct bw_piles *piles, struct bw_spool *spool)
{
	int error = bw_piles_sort(piles) ?: bw_merger_write(bw_piles_merge(piles), spool);

	bw_piles_release(piles);
	return error;
}
