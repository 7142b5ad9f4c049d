// SPDX-License-Identifier: GPL-2.0-only
/* The counting Bloom filter, against a table of what was added. */
#include <kunit/test.h>

#include "core/set/counting.h"
#include "core/util/hash.h"

#define KEYS 1024

static u64 hash_of(u32 key)
{
	return bw_hash((const u8 *)&key, sizeof(key), 1);
}

static u32 false_positives(const struct bw_counting *filter)
{
	u32 key, found = 0;

	for (key = KEYS; key < KEYS + 10000; key++)
		found += bw_counting_has(filter, hash_of(key));
	return found;
}

/* With room for 256 keys and up to 8 of each of 1,024, many counters saturate. */
static void removing_never_loses_another_key(struct kunit *test)
{
	struct bw_counting *filter = bw_counting_new(0);
	u8 *copies = kunit_kzalloc(test, KEYS, GFP_KERNEL);
	u32 step, key, lost = 0;

	KUNIT_ASSERT_NOT_NULL(test, filter);
	for (step = 0; step < 40000; step++) {
		key = hash_of(~step) % KEYS;
		if (copies[key] < (step < 20000 ? 8 : 0)) {
			bw_counting_add(filter, hash_of(key));
			copies[key]++;
		} else if (copies[key]) {
			bw_counting_remove(filter, hash_of(key));
			copies[key]--;
		}
		for (key = step % 64; key < KEYS; key += 64)
			lost += copies[key] && !bw_counting_has(filter, hash_of(key));
	}
	KUNIT_EXPECT_EQ(test, lost, 0);
	bw_counting_free(filter);
}

static void a_full_filter_rejects_and_empties(struct kunit *test)
{
	struct bw_counting *filter = bw_counting_new(KEYS - 1);
	u32 key;

	KUNIT_ASSERT_NOT_NULL(test, filter);
	KUNIT_EXPECT_EQ(test, filter->capacity, KEYS);
	for (key = 0; key < KEYS; key++)
		bw_counting_add(filter, hash_of(key));
	KUNIT_EXPECT_LT(test, false_positives(filter), 100);
	for (key = 0; key < KEYS; key++)
		bw_counting_remove(filter, hash_of(key));
	for (key = 0; key < KEYS; key++)
		KUNIT_EXPECT_FALSE(test, bw_counting_has(filter, hash_of(key)));
	bw_counting_free(filter);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(removing_never_loses_another_key),
	KUNIT_CASE(a_full_filter_rejects_and_empties),
	{}
};

static struct kunit_suite counting_suite = { .name = "counting", .test_cases = cases };
kunit_test_suite(counting_suite);
