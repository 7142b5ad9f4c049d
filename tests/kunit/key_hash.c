// SPDX-License-Identifier: GPL-2.0-only
/* The hash, and the walk over the entries that could cover a request. */
#include <kunit/test.h>

#include "core/set/candidates.h"
#include "keys.h"

#ifdef __KERNEL__
#define ROUNDS 500
#else
#define ROUNDS 100000
#endif

static void hash_gives_the_published_values(struct kunit *test)
{
	const u8 *text = (const u8 *)"Four score and seven years ago";

	KUNIT_EXPECT_EQ(test, bw_hash(text, 30, 0), 0x17770551ce7226e6ULL);
	KUNIT_EXPECT_EQ(test, bw_hash(text, 30, 1), 0xe3607caebd371de4ULL);
	KUNIT_EXPECT_EQ(test, bw_hash(text, 30, 1ULL << 32), 0xcd6281616cbea4b3ULL);
	KUNIT_EXPECT_EQ(test, bw_hash(text, 0, 0), 0xdeadbeefdeadbeefULL);
}

static u64 plain_hash(const u8 *bytes, u32 len, u64 seed)
{
	u32 start = JHASH_INITVAL + len + (seed >> 32), state[3] = { start, start, start + seed };

	for (u32 i = 0; i < len; i++) {
		if (i && i % 12 == 0)
			__jhash_mix(state[0], state[1], state[2]);
		state[i % 12 / 4] += (u32)bytes[i] << i % 4 * 8;
	}
	__jhash_final(state[0], state[1], state[2]);
	return (u64)state[2] << 32 | state[1];
}

/* Each buffer ends with its last byte, so that a sanitizer sees any load beyond. */
static void hash_reads_every_length(struct kunit *test)
{
	u64 state = 1;

	for (u32 len = 1; len < 64; len++) {
		u8 *bytes = kunit_kmalloc(test, len, GFP_KERNEL);
		u64 seed = random_next(&state);

		KUNIT_ASSERT_NOT_NULL(test, bytes);
		for (u32 i = 0; i < len; i++)
			bytes[i] = random_next(&state);
		KUNIT_EXPECT_EQ(test, bw_hash(bytes, len, seed), plain_hash(bytes, len, seed));
#ifdef __KERNEL__
		/* jhash() reads all but its last block in the processor's byte order. Ours must not. */
		if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) && len > 12)
			continue;
		KUNIT_EXPECT_EQ(test, bw_hash(bytes, len, seed & ~(u64)U32_MAX) >> 32,
				jhash(bytes, len, seed >> 32));
#endif
	}
}

struct walk_test {
	struct random_key entry, request, found;
	struct bw_candidates walk;
	struct bw_shapes shapes;
};

/* Checks every candidate, and returns how many there were, or -1 if the entry is not among them. */
static int walk(struct kunit *test, struct walk_test *t, const struct bw_request *request,
		struct bw_key entry)
{
	struct bw_key_match match;
	bool met = false;
	int count = 0;
	u64 hash;

	bw_candidates_begin(&t->walk, request, 7, &t->shapes);
	for (; bw_candidates_next(&t->walk, &match, &hash); count++) {
		struct bw_key key = bw_key_matched(request, &match, t->found.bytes);
		struct bw_shapes wider = t->shapes;

		KUNIT_ASSERT_TRUE(test, entry_covers(key, request));
		KUNIT_ASSERT_EQ(test, hash, bw_key_hash(7, key));
		bw_shapes_add(&wider, key);
		KUNIT_ASSERT_MEMEQ(test, &wider, &t->shapes, sizeof(wider));
		met |= !bw_key_compare(key, entry);
	}
	return met ? count : -1;
}

static void walk_meets_an_entry_just_if_it_covers(struct kunit *test)
{
	struct walk_test *t = kunit_kzalloc(test, sizeof(*t), GFP_KERNEL);
	u64 state = 2, covered = 0;

	KUNIT_ASSERT_NOT_NULL(test, t);
	for (int round = 0; round < ROUNDS; round++) {
		u32 variety = round % 4 ? 1 : 10;
		struct bw_key entry = random_entry(&state, &t->entry, variety);
		struct bw_request request = random_request(&state, &t->request, variety);

		KUNIT_ASSERT_TRUE(test, bw_key_valid(entry));
		if (round % 16 == 0)
			memset(&t->shapes, 0, sizeof(t->shapes));
		bw_shapes_add(&t->shapes, entry);
		covered += entry_covers(entry, &request);
		KUNIT_ASSERT_EQ(test, walk(test, t, &request, entry) > 0,
				entry_covers(entry, &request));
	}
	KUNIT_EXPECT_GT(test, covered, ROUNDS / 20);
}

static struct bw_key deep_key(struct random_key *key, int labels, int segments, const char *end)
{
	key->len = 0;
	while (labels--)
		key_append(key, "a.");
	key->host_len = key->len;
	while (segments--)
		key_append(key, "\2s");
	key_append(key, end);
	return (struct bw_key){ key->bytes, key->len };
}

static void the_deepest_request_makes_bounded_work(struct kunit *test)
{
	struct walk_test *t = kunit_kzalloc(test, sizeof(*t), GFP_KERNEL);
	struct bw_request request;

	KUNIT_ASSERT_NOT_NULL(test, t);
	for (int labels = 1; labels <= 16; labels++) {
		for (int segments = 1; segments <= 32; segments++) {
			bw_shapes_add(&t->shapes, deep_key(&t->entry, labels, segments, ""));
			bw_shapes_add(&t->shapes, deep_key(&t->entry, labels, segments, "\3q"));
		}
	}
	deep_key(&t->request, 127, 200, "\3q");
	request = (struct bw_request){ t->request.bytes, t->request.host_len, t->request.len };
	KUNIT_EXPECT_EQ(test, walk(test, t, &request, deep_key(&t->entry, 16, 32, "")), 16 * 33);

	memset(&t->shapes, 0, sizeof(t->shapes));
	bw_shapes_add(&t->shapes, deep_key(&t->entry, 3, 7, ""));
	KUNIT_EXPECT_EQ(test, walk(test, t, &request, deep_key(&t->entry, 3, 7, "")), 1);
	bw_shapes_add(&t->shapes, deep_key(&t->entry, 127, 0, "\1"));
	KUNIT_EXPECT_EQ(test, walk(test, t, &request, deep_key(&t->entry, 127, 0, "\1")), 2);
	bw_shapes_add(&t->shapes, deep_key(&t->entry, 100, 0, ""));
	KUNIT_EXPECT_GT(test, walk(test, t, &request, deep_key(&t->entry, 100, 0, "")), 0);
}

#ifndef __KERNEL__
#define CLASSIC_KEYS 1000000

/* Similar strings differ in a digit or two. Dissimilar ones are random, but never repeat. */
static u64 classic_hash(u64 number, bool similar)
{
	u64 state = number, word = random_next(&state);
	u8 text[48] = "http://www.site.example/page/";
	u32 len = 29;

	if (similar) {
		for (int digit = 0; digit < 7; digit++, number /= 10)
			text[len + 6 - digit] = '0' + number % 10;
		return bw_hash(text, len + 7, 0);
	}
	for (len = 0; len < 16; len++, word >>= 4)
		text[len] = 'a' + (word & 15);
	for (word = random_next(&state); word & 7; word >>= 3)
		text[len++] = 'p' + (word & 7);
	return bw_hash(text, len, 0);
}

/* The textbook's filter with k = 3. Returns its false matches among a million unlisted keys. */
static int classic_filter(struct kunit *test, u32 bits, bool similar)
{
	u8 *filter = kunit_kzalloc(test, bits / 8, GFP_KERNEL);
	int wrong = 0;

	for (u64 number = 0; number < 2 * CLASSIC_KEYS; number++) {
		u64 hash = classic_hash(number, similar);
		bool all = true;

		for (u32 i = 0; i < 3; i++) {
			u32 bit = (u64)((u32)(hash >> 32) + i * (u32)hash) * bits >> 32;

			all &= filter[bit / 8] >> bit % 8;
			if (number < CLASSIC_KEYS)
				filter[bit / 8] |= 1 << bit % 8;
		}
		wrong += all && number >= CLASSIC_KEYS;
	}
	return wrong;
}

/* (1 - e^(-3n/m))^3 is 9.19%, 4.23% and 2.27%. The bounds are four standard deviations. */
static void the_classic_experiment_lands_on_the_formula(struct kunit *test)
{
	static const int rows[][3] = { { 5, 91849, 1200 }, { 7, 42348, 820 }, { 9, 22778, 600 } };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(rows); i++) {
		const int *row = rows[i / 2];
		int wrong = classic_filter(test, row[0] * CLASSIC_KEYS, i % 2);

		kunit_info(test, "m = %dn, %ssimilar: %.2f%%", row[0], i % 2 ? "" : "dis", wrong / 1e4);
		KUNIT_EXPECT_LE(test, abs(wrong - row[1]), row[2]);
	}
}
#endif

static struct kunit_case key_hash_cases[] = {
	KUNIT_CASE(hash_gives_the_published_values),
	KUNIT_CASE(hash_reads_every_length),
	KUNIT_CASE(walk_meets_an_entry_just_if_it_covers),
	KUNIT_CASE(the_deepest_request_makes_bounded_work),
#ifndef __KERNEL__
	KUNIT_CASE(the_classic_experiment_lands_on_the_formula),
#endif
	{}
};

static struct kunit_suite key_hash_suite = {
	.name = "bloomwall_key_hash",
	.test_cases = key_hash_cases,
};

kunit_test_suite(key_hash_suite);
