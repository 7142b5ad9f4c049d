// SPDX-License-Identifier: GPL-2.0-only
/*
 * The addresses of the open chunk are collected as runs at the end of the items. They are converted
 * to the chunk's final form when it is closed.
 */
#include "core/set/ipv4_layout.h"
#include "core/set/ipv4_set.h"
#include "core/util/vector.h"

struct bw_ipv4_builder {
	struct bw_vector descriptors;
	struct bw_vector items;
	u64 end;		/* one past the last address */
	u32 ranges;

	u32 chunk;
	u32 start;		/* the index of the open chunk's first item */
	u32 addresses;		/* the number in the open chunk; 0 if no chunk is open */

	struct bw_chunk_group groups[BW_GROUPS];
	u16 scratch[BW_CHUNK_WORDS];
};

struct bw_ipv4_builder *bw_ipv4_begin(void)
{
	return bw_alloc(sizeof(struct bw_ipv4_builder));
}

void bw_ipv4_abort(struct bw_ipv4_builder *builder)
{
	if (!builder)
		return;
	bw_vector_free(&builder->descriptors);
	bw_vector_free(&builder->items);
	bw_free(builder, sizeof(*builder));
}

static void runs_to_array(const u16 *runs, u32 count, u16 *array)
{
	for (u32 i = 0; i < count; i += 2)
		for (u32 low = runs[i]; low <= runs[i + 1]; low++)
			*array++ = low;
}

static void runs_to_bits(const u16 *runs, u32 count, u16 *bits)
{
	memset(bits, 0, BW_CHUNK_WORDS * sizeof(*bits));
	for (u32 i = 0; i < count; i += 2)
		for (u32 low = runs[i]; low <= runs[i + 1]; low++)
			bits[low / 16] |= BIT(low % 16);
}

static bool follows_full_chunk(const struct bw_ipv4_builder *builder, const u16 *items)
{
	const u32 *end;

	if (!builder->start)
		return false;
	end = builder->descriptors.data + builder->descriptors.used;
	return bw_chunk_form(end[-1]) == BW_CHUNK_FULL && items[-1] + 1U == builder->chunk;
}

/* Rewrites the open chunk's runs in their smallest form, and returns its descriptor. */
static u32 compress_chunk(struct bw_ipv4_builder *builder)
{
	u32 start = builder->start, count = builder->items.used / sizeof(u16) - start;
	u16 *items = (u16 *)builder->items.data + start;
	enum bw_chunk_form form = BW_CHUNK_RUNS;

	if (builder->addresses == BW_CHUNK_SIZE) {
		form = BW_CHUNK_FULL;
		if (follows_full_chunk(builder, items))
			start -= 2;
		else
			items[0] = builder->chunk;
		((u16 *)builder->items.data)[start + 1] = builder->chunk;
	} else if (min(count, builder->addresses) >= BW_CHUNK_WORDS) {
		form = BW_CHUNK_BITS;
		runs_to_bits(items, count, builder->scratch);
		count = BW_CHUNK_WORDS;
		memcpy(items, builder->scratch, count * sizeof(u16));
	} else if (builder->addresses <= count) {
		form = BW_CHUNK_ARRAY;
		runs_to_array(items, count, builder->scratch);
		count = builder->addresses;
		memcpy(items, builder->scratch, count * sizeof(u16));
	}
	builder->start = start + count;
	builder->items.used = builder->start * sizeof(u16);
	return start << BW_FORM_BITS | form;
}

static int add_descriptor(struct bw_ipv4_builder *builder, u32 descriptor)
{
	u32 *room = bw_vector_append(&builder->descriptors, sizeof(*room));

	if (!room)
		return -ENOMEM;
	*room = descriptor;
	return 0;
}

static int close_chunk(struct bw_ipv4_builder *builder)
{
	u32 descriptor;

	if (!builder->addresses)
		return 0;
	descriptor = compress_chunk(builder);
	builder->groups[builder->chunk / 32].used |= BIT(builder->chunk % 32);
	builder->addresses = 0;
	return add_descriptor(builder, descriptor);
}

static int add_run(struct bw_ipv4_builder *builder, u32 first, u32 last)
{
	u16 *run;

	if (builder->chunk != first >> 16 && close_chunk(builder))
		return -ENOMEM;

	if (builder->addresses && first == builder->end) {
		run = builder->items.data + builder->items.used - 2 * sizeof(*run);
	} else {
		run = bw_vector_append(&builder->items, 2 * sizeof(*run));
		if (!run)
			return -ENOMEM;
		run[0] = first;
	}
	run[1] = last;
	builder->chunk = first >> 16;
	builder->addresses += last - first + 1;
	builder->end = last + 1ULL;
	return 0;
}

int bw_ipv4_add(struct bw_ipv4_builder *builder, const struct bw_range4 *range)
{
	if (range->first > range->last || range->first < builder->end)
		return -EINVAL;

	builder->ranges += !builder->ranges || range->first != builder->end;
	for (u64 first = range->first; first <= range->last; first = builder->end)
		if (add_run(builder, first, min_t(u32, first | U16_MAX, range->last)))
			return -ENOMEM;
	return 0;
}

static struct bw_ipv4_set *assemble(const struct bw_ipv4_builder *builder)
{
	size_t size = sizeof(struct bw_ipv4_set) + builder->descriptors.used + builder->items.used;
	struct bw_ipv4_set *set = bw_alloc(size);
	u32 rank = 0;
	u16 *items;

	if (!set)
		return NULL;
	for (u32 i = 0; i < BW_GROUPS; i++) {
		set->groups[i] = (struct bw_chunk_group){ builder->groups[i].used, rank };
		rank += hweight32(builder->groups[i].used);
	}
	items = bw_vector_copy(&builder->descriptors, set->descriptors);
	bw_vector_copy(&builder->items, items);
	set->items = items;
	set->item_count = builder->start;
	set->ranges = builder->ranges;
	set->size = size;
	return set;
}

struct bw_ipv4_set *bw_ipv4_finish(struct bw_ipv4_builder *builder)
{
	struct bw_ipv4_set *set = NULL;

	if (!close_chunk(builder) && !add_descriptor(builder, builder->start << BW_FORM_BITS))
		set = assemble(builder);
	bw_ipv4_abort(builder);
	return set;
}
