// SPDX-License-Identifier: GPL-2.0-only
/*
 * The address sets and their indexes, against plain arrays of ranges. Each case runs for both
 * families, with IPv4 in the low bits of IPv6's types.
 */
#include <kunit/test.h>

#include "core/set/ipv4_index.h"
#include "core/set/ipv6_index.h"
#include "core/util/prefix.h"

#ifdef __KERNEL__
#define ROUNDS 1
#define MANY 100000
#else
#define ROUNDS 12
#define MANY 1000000
#endif

#define MAX_RANGES 6000

struct model {
	bool v6;
	u32 count;
	struct bw_range6 *ranges;	/* ascending, with gaps between them */
	struct bw_ipv4_set *set4;
	struct bw_ipv6_set *set6;
};

/* Ranges from start on, with gaps and lengths of up to so many bits. */
struct shape {
	struct bw_ip6 start;
	u8 gap_bits, length_bits;
	u32 count;
	u8 align_bits;
	bool any_scale;		/* rather than mostly near the limit, which clusters them */
};

static const struct shape shapes4[] = {
	{ { 0, 0 }, 0, 0, 0, 0, false },
	{ { 0, 0 }, 22, 0, 1000, 0, false },		/* chunks of one, and empty ones */
	{ { 0, 0xc0000000 }, 9, 0, 1000, 0, false },	/* long arrays */
	{ { 0, 0x1f0000 }, 12, 0, 1500, 0, true },	/* uneven arrays */
	{ { 0, 0x8000 }, 8, 8, 1000, 0, false },		/* runs */
	{ { 0, 0xfffe8000 }, 3, 4, MAX_RANGES, 0, false },	/* bits */
	{ { 0, 0xffff0000 }, 6, 6, MAX_RANGES, 0, true },
	{ { 0, 0 }, 3, 3, 300, 16, false },		/* full chunks */
	{ { 0, 0 }, 26, 26, 1000, 0, true },
	{ { 0, 0xfff00000 }, 18, 19, 100, 0, false },
};

static const struct shape shapes6[] = {
	{ { 0, 0 }, 0, 0, 0, 0, false },
	{ { 0, 0 }, 118, 0, 1000, 0, false },
	{ { 0x20010db800000000, 0 }, 20, 0, 1000, 64, false },	/* no lower halves */
	{ { 0x20010db800000000, 0 }, 16, 4, 1000, 80, true },
	{ { 0x20010db800000000, U64_MAX - 999 }, 2, 2, 1000, 0, false },	/* across the halves */
	{ { 0, 0 }, 124, 0, 1500, 0, true },			/* deeper than the tree */
	{ { 0, 0 }, 124, 124, 1500, 0, true },
	{ { U64_MAX, U64_MAX - 999 }, 4, 4, 1000, 0, false },
};

static u64 state;

static u64 draw(void)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state ^ state >> 29) * 0xbf58476d1ce4e5b9ULL ^ state >> 32;
}

static u32 draw_below(u32 limit)
{
	return (draw() >> 32) * limit >> 32;
}

static struct bw_ip6 low_ones(unsigned int bits)
{
	return bw_prefix6((struct bw_ip6){}, 128 - bits).last;
}

static struct bw_ip6 top(const struct model *model)
{
	return low_ones(model->v6 ? 128 : 32);
}

static struct bw_ip6 draw_bits(unsigned int bits)
{
	return (struct bw_ip6){ draw() & low_ones(bits).hi, draw() & low_ones(bits).lo };
}

/* Some way up, to the end of an aligned block, and at most to the top. */
static struct bw_ip6 advance(const struct model *model, struct bw_ip6 from,
			     const struct shape *shape, unsigned int bits)
{
	struct bw_ip6 by, to;

	by = draw_bits(shape->align_bits + (shape->any_scale ? draw_below(bits + 1) : bits));
	by = bw_prefix6(by, 128 - shape->align_bits).last;
	to.lo = from.lo + by.lo;
	to.hi = from.hi + by.hi + (to.lo < from.lo);
	return bw_ip6_less(to, from) || bw_ip6_less(top(model), to) ? top(model) : to;
}

static struct bw_ip6 draw_within(const struct bw_range6 *range)
{
	unsigned int shared = bw_shared_bits6(range->first, range->last);
	struct bw_ip6 at = bw_prefix6(range->first, shared).first, low = draw_bits(128 - shared);

	at = (struct bw_ip6){ at.hi | low.hi, at.lo | low.lo };
	return bw_ip6_less(at, range->first) || bw_ip6_less(range->last, at) ? range->first : at;
}

static void free_model(void *context)
{
	struct model *model = context;

	bw_ipv4_free(model->set4);
	bw_ipv6_free(model->set6);
}

static struct model *new_model(struct kunit *test, bool v6, u32 room)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, model);
	model->v6 = v6;
	model->ranges = kunit_kcalloc(test, room + 1, sizeof(*model->ranges), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, model->ranges);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_model, model), 0);
	return model;
}

static int add(bool v6, void *builder, struct bw_ip6 first, struct bw_ip6 last)
{
	return v6 ? bw_ipv6_add(builder, &(struct bw_range6){ first, last }) :
		    bw_ipv4_add(builder, &(struct bw_range4){ first.lo, last.lo });
}

static void *begin(struct kunit *test, bool v6)
{
	void *builder = v6 ? (void *)bw_ipv6_begin() : bw_ipv4_begin();

	KUNIT_ASSERT_NOT_NULL(test, builder);
	return builder;
}

static void finish(struct kunit *test, struct model *model, void *builder)
{
	if (model->v6)
		model->set6 = bw_ipv6_finish(builder);
	else
		model->set4 = bw_ipv4_finish(builder);
	KUNIT_ASSERT_TRUE(test, model->set4 || model->set6);
}

/* Ranges go in as two halves, which the builder must join. */
static void build(struct kunit *test, struct model *model)
{
	void *builder = begin(test, model->v6);
	int error = 0;

	for (u32 i = 0; i < model->count; i++) {
		const struct bw_range6 *range = &model->ranges[i];
		struct bw_ip6 split = draw_within(range);

		error |= add(model->v6, builder, range->first, split);
		if (bw_ip6_less(split, range->last))
			error |= add(model->v6, builder, bw_ip6_next(split), range->last);
	}
	finish(test, model, builder);
	KUNIT_ASSERT_EQ(test, error, 0);
}

static struct model *generate(struct kunit *test, bool v6, const struct shape *shape, u32 most)
{
	u32 count = min(shape->count, most);
	struct model *model = new_model(test, v6, count);
	struct bw_ip6 first = shape->start, last;

	while (model->count < count) {
		last = advance(model, first, shape, shape->length_bits);
		model->ranges[model->count++] = (struct bw_range6){ first, last };
		if (bw_ip6_equal(last, top(model)))
			break;
		last = advance(model, bw_ip6_next(last), shape, shape->gap_bits);
		if (bw_ip6_equal(last, top(model)))
			break;
		first = bw_ip6_next(last);
	}
	build(test, model);
	return model;
}

static bool has(const struct model *model, struct bw_ip6 address)
{
	return model->v6 ? bw_ipv6_has(model->set6, address) : bw_ipv4_has(model->set4, address.lo);
}

static bool next(const struct model *model, struct bw_ip6 from, struct bw_range6 *range)
{
	struct bw_range4 range4;

	if (model->v6)
		return bw_ipv6_next(model->set6, from, range);
	if (!bw_ipv4_next(model->set4, from.lo, &range4))
		return false;
	*range = (struct bw_range6){ { 0, range4.first }, { 0, range4.last } };
	return true;
}

/* Addresses from first to last should be listed or not, and lead to that range, or to none. */
static void check_stretch(struct kunit *test, const struct model *model, struct bw_range6 stretch,
			  bool listed, const struct bw_range6 *expected)
{
	struct bw_ip6 probes[] = { stretch.first, draw_within(&stretch), stretch.last };

	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		struct bw_range6 got;
		bool found = next(model, probes[i], &got);

		if (has(model, probes[i]) != listed || found != !!expected ||
		    (found && memcmp(&got, expected, sizeof(got))))
			KUNIT_ASSERT_TRUE_MSG(test, false, "wrong answer at %016llx %016llx",
					      probes[i].hi, probes[i].lo);
	}
}

static void check(struct kunit *test, const struct model *model)
{
	struct bw_range6 gap = {};

	for (u32 i = 0; i < model->count; i++) {
		const struct bw_range6 *range = &model->ranges[i];

		gap.last = bw_ip6_previous(range->first);
		if (bw_ip6_less(gap.first, range->first))
			check_stretch(test, model, gap, false, range);
		check_stretch(test, model, *range, true, range);
		if (bw_ip6_equal(range->last, top(model)))
			return;
		gap.first = bw_ip6_next(range->last);
	}
	gap.last = top(model);
	check_stretch(test, model, gap, false, NULL);
}

static void sets_match_their_models(struct kunit *test)
{
	state = 1;
	for (int round = 0; round < ROUNDS; round++) {
		for (unsigned int i = 0; i < ARRAY_SIZE(shapes4); i++)
			check(test, generate(test, false, &shapes4[i], MAX_RANGES >> round));
		for (unsigned int i = 0; i < ARRAY_SIZE(shapes6); i++)
			check(test, generate(test, true, &shapes6[i], MAX_RANGES >> round));
	}
}

/* Every range that starts and ends within one address of the bottom or the top. */
static void ranges_at_the_ends(struct kunit *test)
{
	for (int v6 = 0; v6 < 2; v6++) {
		struct bw_ip6 last = low_ones(v6 ? 128 : 32);
		struct bw_ip6 ends[] = { { 0, 0 }, { 0, 1 }, bw_ip6_previous(last), last };

		for (int from = 0; from < 4; from++) {
			for (int to = from; to < 4; to++) {
				struct model *model = new_model(test, v6, 1);

				*model->ranges = (struct bw_range6){ ends[from], ends[to] };
				model->count = 1;
				build(test, model);
				check(test, model);
			}
		}
	}
}

static void disorder_is_refused(struct kunit *test)
{
	for (int v6 = 0; v6 < 2; v6++) {
		struct bw_ip6 low = { 0, 5 }, high = { 0, 9 }, zero = {};
		struct model *model = new_model(test, v6, 1);
		void *builder = begin(test, v6);

		KUNIT_EXPECT_EQ(test, add(v6, builder, high, low), -EINVAL);
		KUNIT_EXPECT_EQ(test, add(v6, builder, low, high), 0);
		KUNIT_EXPECT_EQ(test, add(v6, builder, high, top(model)), -EINVAL);
		KUNIT_EXPECT_EQ(test, add(v6, builder, zero, zero), -EINVAL);
		KUNIT_EXPECT_EQ(test, add(v6, builder, bw_ip6_next(high), top(model)), 0);
		KUNIT_EXPECT_EQ(test, add(v6, builder, zero, zero), -EINVAL);
		model->ranges[model->count++] = (struct bw_range6){ low, top(model) };
		finish(test, model, builder);
		check(test, model);
	}
}

struct lists {
	unsigned int count;
	struct model *models[BLOOMWALL_MAX_LISTS];
	const struct bw_ipv4_set *sets4[BLOOMWALL_MAX_LISTS];
	const struct bw_ipv6_set *sets6[BLOOMWALL_MAX_LISTS];
	struct bw_ipv4_index *index4;
	struct bw_ipv6_index *index6;
};

/* Spread over all slots, the last one first. */
static unsigned int slot_of(unsigned int list)
{
	return (255 + list * 77) % BLOOMWALL_MAX_LISTS;
}

static bool index_is_right_at(const struct lists *lists, struct bw_ip6 address)
{
	struct bw_slots slots = {};
	const struct bw_merged *merged = lists->index6 ? &lists->index6->merged :
							 &lists->index4->merged;
	u32 groups = lists->index6 ? bw_ipv6_index_groups(lists->index6, address) :
				     bw_ipv4_index_groups(lists->index4, address.lo);
	bool hit = groups, listed = false;

	bw_merged_lists(merged, groups, &slots);
	for (unsigned int i = 0; i < lists->count; i++) {
		if (bw_merged_is_certain(merged, groups) &&
		    has(lists->models[i], address) != (merged->first_slot[__ffs64(groups)] == slot_of(i)))
			return false;
		if (!has(lists->models[i], address))
			continue;
		if (!bw_slots_has(&slots, slot_of(i)))
			return false;
		listed = true;
	}
	return hit == listed;
}

static u32 count_index_errors(const struct lists *lists, const struct model *model)
{
	u32 wrong = 0;

	for (u32 i = 0; i < model->count; i += 1 + model->count * lists->count / (400 * ROUNDS)) {
		const struct bw_range6 *range = &model->ranges[i];

		wrong += !index_is_right_at(lists, bw_ip6_previous(range->first));
		wrong += !index_is_right_at(lists, range->first);
		wrong += !index_is_right_at(lists, draw_within(range));
		wrong += !index_is_right_at(lists, range->last);
		wrong += !index_is_right_at(lists, bw_ip6_next(range->last));
	}
	return wrong;
}

static void check_index(struct kunit *test, bool v6, unsigned int count, u32 most_ranges)
{
	struct lists *lists = kunit_kzalloc(test, sizeof(*lists), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, lists);
	for (; lists->count < count; lists->count++) {
		const struct shape *shape = v6 ? &shapes6[draw_below(ARRAY_SIZE(shapes6))] :
						 &shapes4[draw_below(ARRAY_SIZE(shapes4))];
		struct model *model = generate(test, v6, shape, most_ranges);

		lists->models[lists->count] = model;
		lists->sets4[slot_of(lists->count)] = model->set4;
		lists->sets6[slot_of(lists->count)] = model->set6;
	}
	lists->index4 = v6 ? NULL : bw_ipv4_index_build(lists->sets4);
	lists->index6 = v6 ? bw_ipv6_index_build(lists->sets6) : NULL;
	KUNIT_ASSERT_TRUE(test, lists->index4 || lists->index6);
	for (unsigned int i = 0; i < count; i++)
		KUNIT_EXPECT_EQ(test, count_index_errors(lists, lists->models[i]), 0);
	bw_ipv4_index_free(lists->index4);
	bw_ipv6_index_free(lists->index6);
}

static void indexes_match_their_sets(struct kunit *test)
{
	state = 2;
	for (int v6 = 0; v6 < 2; v6++) {
		for (int round = 0; round < ROUNDS; round++) {
			check_index(test, v6, 1, MAX_RANGES);
			check_index(test, v6, 2, MAX_RANGES);
			check_index(test, v6, 5, MAX_RANGES);
			check_index(test, v6, 33, 20 * ROUNDS);
		}
		check_index(test, v6, BLOOMWALL_MAX_LISTS, ROUNDS);
	}
}

static void index_tells_lists_apart(struct kunit *test)
{
	struct lists *lists = kunit_kzalloc(test, sizeof(*lists), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, lists);
	for (unsigned int i = 0; i < BW_MERGED_GROUPS; i++) {
		struct shape one = { .start = { 0, 2 * i }, .count = 1 };

		lists->sets4[i] = generate(test, false, &one, 1)->set4;
		lists->sets6[i] = generate(test, true, &one, 1)->set6;
	}
	lists->index4 = bw_ipv4_index_build(lists->sets4);
	lists->index6 = bw_ipv6_index_build(lists->sets6);
	KUNIT_ASSERT_TRUE(test, lists->index4 && lists->index6);
	for (unsigned int i = 0; i < BW_MERGED_GROUPS; i++) {
		struct bw_slots slots4 = {}, slots6 = {};

		bw_merged_lists(&lists->index4->merged, bw_ipv4_index_groups(lists->index4, 2 * i),
				&slots4);
		bw_merged_lists(&lists->index6->merged,
				bw_ipv6_index_groups(lists->index6, (struct bw_ip6){ 0, 2 * i }), &slots6);
		KUNIT_EXPECT_EQ(test, slots4.words[0], BIT_ULL(i));
		KUNIT_EXPECT_EQ(test, slots6.words[0], BIT_ULL(i));
	}
	bw_ipv4_index_free(lists->index4);
	bw_ipv6_index_free(lists->index6);
}

/* Of a set and its index, for ranges of one length at random distances of up to gap. */
static size_t ipv4_bytes(struct kunit *test, u32 count, u32 length, u32 gap)
{
	struct lists *lists = kunit_kzalloc(test, sizeof(*lists), GFP_KERNEL);
	struct model *model = new_model(test, false, 0);
	void *builder = begin(test, false);
	struct bw_range4 range = {};
	int error = 0;
	size_t bytes;

	while (count--) {
		range.first = range.last + 2 + draw_below(gap);
		range.last = range.first + length - 1;
		error |= bw_ipv4_add(builder, &range);
	}
	finish(test, model, builder);
	KUNIT_ASSERT_EQ(test, error, 0);
	KUNIT_ASSERT_NOT_NULL(test, lists);
	lists->sets4[0] = model->set4;
	lists->index4 = bw_ipv4_index_build(lists->sets4);
	KUNIT_ASSERT_NOT_NULL(test, lists->index4);
	bytes = bw_ipv4_bytes(model->set4) + bw_ipv4_index_bytes(lists->index4);
	bw_ipv4_index_free(lists->index4);
	return bytes;
}

static void ipv4_is_compressed(struct kunit *test)
{
	state = 3;
	KUNIT_EXPECT_LT(test, ipv4_bytes(test, 10, 1, 400000000), 40000);
	KUNIT_EXPECT_LT(test, ipv4_bytes(test, 10, 400000000, 1000), 350000);
	KUNIT_EXPECT_LT(test, ipv4_bytes(test, MANY, 1, 8500), 600000 + 3 * MANY);
	KUNIT_EXPECT_LT(test, ipv4_bytes(test, MANY, 1, 2), 600000 + MANY);
}

static struct kunit_case addresses_cases[] = {
	KUNIT_CASE_SLOW(sets_match_their_models),
	KUNIT_CASE_SLOW(ranges_at_the_ends),
	KUNIT_CASE(disorder_is_refused),
	KUNIT_CASE_SLOW(indexes_match_their_sets),
	KUNIT_CASE(index_tells_lists_apart),
	KUNIT_CASE_SLOW(ipv4_is_compressed),
	{}
};

static struct kunit_suite addresses_suite = {
	.name = "bloomwall_addresses",
	.test_cases = addresses_cases,
};

kunit_test_suite(addresses_suite);
