// SPDX-License-Identifier: GPL-2.0-only
/* Sets of names and URLs and their shared index, against trying every entry of a plain array. */
#include <kunit/test.h>

#include "core/set/key_index.h"
#include "keys.h"

#ifdef __KERNEL__
#define ENTRIES 300
#define REQUESTS 100
#define MANY 6000
#else
#define ENTRIES 6000
#define REQUESTS 3000
#define MANY 300000
#endif

struct model {
	struct bw_key *keys;	/* ascending */
	u32 count;
	struct bw_key_set *set;
};

struct scratch {
	u64 state;
	struct random_key key, found;
	struct bw_keys_cursor cursor;
	const struct bw_key_set *sets[BLOOMWALL_MAX_LISTS];
	u8 longest[BLOOMWALL_MAX_KEY];
};

static int init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct scratch), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void free_set(void *set)
{
	bw_keys_free(set);
}

static void free_index(void *index)
{
	bw_key_index_free(index);
}

static struct bw_key_set *finish(struct kunit *test, struct bw_keys_builder *builder)
{
	struct bw_key_set *set = bw_keys_finish(builder);

	KUNIT_ASSERT_NOT_NULL(test, set);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_set, set), 0);
	return set;
}

static struct bw_key_index *build_index(struct kunit *test)
{
	struct bw_key_index *index = bw_key_index_build(((struct scratch *)test->priv)->sets);

	KUNIT_ASSERT_NOT_NULL(test, index);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_index, index), 0);
	return index;
}

static void model_add(struct kunit *test, struct model *model, struct bw_key key)
{
	u32 at = 0;
	u8 *copy;

	while (at < model->count && bw_key_compare(model->keys[at], key) < 0)
		at++;
	if (at < model->count && !bw_key_compare(model->keys[at], key))
		return;
	copy = kunit_kmalloc(test, key.len, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, copy);
	memmove(model->keys + at + 1, model->keys + at, (model->count++ - at) * sizeof(key));
	model->keys[at] = (struct bw_key){ memcpy(copy, key.bytes, key.len), key.len };
}

static struct model random_model(struct kunit *test, u32 entries, u32 variety)
{
	struct model model = { .keys = kunit_kcalloc(test, entries + 1, sizeof(struct bw_key),
						     GFP_KERNEL) };
	struct bw_keys_builder *builder = bw_keys_begin();
	struct scratch *s = test->priv;

	KUNIT_ASSERT_TRUE(test, model.keys && builder);
	while (entries--)
		model_add(test, &model, random_entry(&s->state, &s->key, variety));
	for (u32 i = 0; i < model.count; i++)
		KUNIT_EXPECT_EQ(test, bw_keys_add(builder, model.keys[i]), 0);
	model.set = finish(test, builder);
	return model;
}

static bool has_path(struct bw_key key)
{
	return memchr(key.bytes, BLOOMWALL_KEY_PATH, key.len);
}

/* Byte order is widest first. */
static const struct bw_key *model_match(const struct model *model, const struct bw_request *request)
{
	const struct bw_key *best = NULL;

	for (u32 i = 0; i < model->count; i++)
		if (entry_covers(model->keys[i], request) &&
		    (!best || (has_path(*best) && !has_path(model->keys[i]))))
			best = &model->keys[i];
	return best;
}

static bool model_any_below(const struct model *model, struct bw_key host)
{
	for (const struct bw_key *key = model->keys; key < model->keys + model->count; key++)
		if (bw_key_host_len(*key) > host.len && !memcmp(key->bytes, host.bytes, host.len) &&
		    !has_path(*key))
			return true;
	return false;
}

static void check_model(struct kunit *test, const struct model *model, u32 variety)
{
	struct scratch *s = test->priv;
	struct bw_key key;

	bw_keys_rewind(&s->cursor, model->set);
	for (u32 i = 0; i < model->count; i++) {
		KUNIT_ASSERT_TRUE(test, bw_keys_next(&s->cursor, &key));
		KUNIT_ASSERT_EQ(test, bw_key_compare(key, model->keys[i]), 0);
	}
	KUNIT_ASSERT_FALSE(test, bw_keys_next(&s->cursor, &key));
	KUNIT_ASSERT_FALSE(test, bw_keys_next(&s->cursor, &key));

	for (int i = 0; i < REQUESTS; i++) {
		struct bw_request request = random_request(&s->state, &s->key, variety);
		const struct bw_key *expected = model_match(model, &request);
		struct bw_key host = { request.key, request.host_len };
		struct bw_key_match match;

		KUNIT_ASSERT_EQ(test, bw_keys_match(model->set, &request, &match), !!expected);
		if (expected) {
			key = bw_key_matched(&request, &match, s->found.bytes);
			KUNIT_ASSERT_EQ(test, bw_key_compare(key, *expected), 0);
		}
		KUNIT_ASSERT_EQ(test, bw_keys_any_below(model->set, host),
				model_any_below(model, host));
	}
}

static void sets_agree_with_the_model(struct kunit *test)
{
	static const u32 sizes[][2] = {
		{ 0, 2 }, { 1, 1 }, { 17, 2 }, { 60, 3 }, { 200, 4 }, { ENTRIES / 3, 10 },
		{ ENTRIES, 10 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct model model = random_model(test, sizes[i][0], sizes[i][1]);

		check_model(test, &model, sizes[i][1]);
	}
}

static void keys_must_ascend(struct kunit *test)
{
	static const struct {
		const char *key;
		int result;
	} steps[] = {
		{ "example.b.", 0 }, { "example.b.", -EINVAL }, { "example.a.\2x", -EINVAL },
		{ "example.b.\2x", 0 }, { "example.b.\1", -EINVAL }, { "example.b.c.", 0 },
		{ "example.b.\2y", -EINVAL },
	};
	struct bw_keys_builder *builder = bw_keys_begin();

	KUNIT_ASSERT_NOT_NULL(test, builder);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct bw_key key = { (const u8 *)steps[i].key, strlen(steps[i].key) };

		KUNIT_EXPECT_EQ(test, bw_keys_add(builder, key), steps[i].result);
	}
	bw_keys_abort(builder);
}

/* Ascending with the number. With a len, it is a URL of that many bytes. */
static struct bw_request numbered(struct scratch *s, u32 number, u32 len)
{
	memcpy(s->longest, "example.", 8);
	for (int digit = 0; digit < 6; digit++)
		s->longest[13 - digit] = 'a' + (number >> 4 * digit & 15);
	memcpy(s->longest + 14, ".\2", 2);
	if (len)
		memset(s->longest + 16, 'x', len - 16);
	return (struct bw_request){ s->longest, 15, len ?: 15 };
}

/* The even numbers, so that an unlisted key lies between each two, at every border of the table too. */
static struct bw_key_set *even_numbers(struct kunit *test, u32 count, u32 len)
{
	struct bw_keys_builder *builder = bw_keys_begin();

	KUNIT_ASSERT_NOT_NULL(test, builder);
	for (u32 i = 0; i < count; i++) {
		struct bw_request key = numbered(test->priv, 2 * i, len);

		KUNIT_EXPECT_EQ(test, bw_keys_add(builder, (struct bw_key){ key.key, key.len }), 0);
	}
	return finish(test, builder);
}

static void check_even_numbers(struct kunit *test, u32 count, u32 len)
{
	const struct bw_key_set *set = even_numbers(test, count, len);
	struct bw_key_match match;

	for (u32 i = 0; i < 2 * count; i++) {
		struct bw_request request = numbered(test->priv, i, len);

		KUNIT_ASSERT_EQ(test, bw_keys_match(set, &request, &match), !(i % 2));
	}
}

static void many_and_long_keys_are_all_found(struct kunit *test)
{
	check_even_numbers(test, MANY, 0);
	check_even_numbers(test, 20, BLOOMWALL_MAX_KEY);
	check_even_numbers(test, 300, 140);
}

static bool model_has_url_above(const struct model *model, const struct bw_request *request)
{
	for (const struct bw_key *key = model->keys; key < model->keys + model->count; key++)
		if (bw_key_is_url(*key) &&
		    entry_covers((struct bw_key){ key->bytes, bw_key_host_len(*key) }, request))
			return true;
	return false;
}

static void the_index_names_every_list_that_matches(struct kunit *test)
{
	static const u8 slots[] = { 0, 1, 63, 64, 200, 255 };
	struct model models[ARRAY_SIZE(slots)];
	struct scratch *s = test->priv;
	struct bw_key_index *index;

	for (size_t i = 0; i < ARRAY_SIZE(slots); i++) {
		models[i] = random_model(test, 1 + 12 * i, 4);
		s->sets[slots[i]] = models[i].set;
	}
	index = build_index(test);
	for (int round = 0; round < 5 * REQUESTS; round++) {
		struct bw_request request = random_request(&s->state, &s->key, 4);
		struct bw_slots found = {};
		bool hit = bw_key_index_lanes(index, &request);

		bw_key_index_lists(index, bw_key_index_lanes(index, &request), &found);
		KUNIT_ASSERT_FALSE(test, bw_slots_has(&found, 128) || bw_slots_has(&found, 2));
		for (size_t i = 0; i < ARRAY_SIZE(slots); i++) {
			if (model_match(&models[i], &request))
				KUNIT_ASSERT_TRUE(test, hit && bw_slots_has(&found, slots[i]));
			if (model_has_url_above(&models[i], &request))
				KUNIT_ASSERT_TRUE(test, bw_key_index_wants_url(index, &request));
		}
	}
}

static void append_label(struct random_key *key, char letter, u32 len)
{
	memset(key->bytes + key->len, letter, len);
	key->len += len;
	key_append(key, ".");
}

/* The filter of domains reads a key by words, and must see nothing of what follows the domain. */
static void the_index_finds_a_domain_of_any_length(struct kunit *test)
{
	struct scratch *s = test->priv;
	struct random_key *key = &s->key;

	for (u32 lens = 0; lens < 16 * 16; lens++) {
		struct bw_keys_builder *builder = bw_keys_begin();
		struct bw_key_index *index;

		KUNIT_ASSERT_NOT_NULL(test, builder);
		key->len = 0;
		append_label(key, 't', 1 + lens / 16);
		append_label(key, 'd', 1 + lens % 16);
		KUNIT_EXPECT_EQ(test, bw_keys_add(builder, (struct bw_key){ key->bytes, key->len }), 0);
		s->sets[0] = finish(test, builder);
		index = build_index(test);
		for (u32 below = 1; below <= 5; below++) {
			struct bw_request request = { key->bytes, key->len, key->len };

			KUNIT_ASSERT_TRUE(test, bw_key_index_lanes(index, &request));
			append_label(key, 'w', below);
		}
	}
}

/* About one in a thousand should pass. */
static void the_index_turns_strangers_away(struct kunit *test)
{
	struct scratch *s = test->priv;
	u32 passed = 0, wanted = 0, misled = 0;
	struct bw_key_index *index;
	struct bloomwall_fill fill;

	s->sets[3] = even_numbers(test, MANY, 0);
	s->sets[4] = even_numbers(test, 50, 20);
	index = build_index(test);
	for (u32 i = 0; i < 2 * MANY; i++) {
		struct bw_request request = numbered(s, i, 21);
		struct bw_slots found = {};

		bw_key_index_lists(index, bw_key_index_lanes(index, &request), &found);
		if (i % 2)
			passed += bw_slots_has(&found, 3);
		else
			KUNIT_ASSERT_TRUE(test, bw_slots_has(&found, 3));
		misled += bw_slots_has(&found, 4);
		wanted += bw_key_index_wants_url(index, &request);
	}
	KUNIT_EXPECT_LT(test, passed, MANY / 500 + 30);
	KUNIT_EXPECT_LT(test, misled, MANY / 250 + 40);
	KUNIT_EXPECT_LT(test, wanted, MANY / 125 + 120);

	bw_key_index_fill(index, &fill);
	KUNIT_EXPECT_EQ(test, fill.keys, MANY + 2 * 50);
	KUNIT_EXPECT_TRUE(test, fill.bits_set * 3 > fill.bits && fill.bits_set * 2 < fill.bits);
}

/* A set of the same size goes in and out of slot 70, until the index has had enough of them. */
static void the_index_takes_a_small_set_without_a_rebuild(struct kunit *test)
{
	const struct bw_key_set **old = kunit_kzalloc(test, BLOOMWALL_MAX_LISTS * sizeof(*old),
						      GFP_KERNEL);
	const u32 small = MANY / 100;
	struct scratch *s = test->priv;
	struct bw_key_index *index;

	KUNIT_ASSERT_NOT_NULL(test, old);
	old[3] = even_numbers(test, MANY, 20);
	s->sets[3] = old[3];
	index = build_index(test);
	s->sets[70] = even_numbers(test, small, 0);
	for (u32 keys = small; keys <= 2 * MANY / 32; keys += small)
		KUNIT_ASSERT_TRUE(test, bw_key_index_extend(index, s->sets, old));
	KUNIT_EXPECT_FALSE(test, bw_key_index_extend(index, s->sets, old));

	for (u32 i = 0; i < MANY; i++) {
		struct bw_request request = numbered(s, 2 * i, 20);
		struct bw_slots found = {};

		bw_key_index_lists(index, bw_key_index_lanes(index, &request), &found);
		KUNIT_ASSERT_TRUE(test, bw_slots_has(&found, 3));
		KUNIT_ASSERT_TRUE(test, i >= small || bw_slots_has(&found, 70));
	}

	/* Without the large set, the index would waste its memory. */
	old[70] = s->sets[70];
	s->sets[3] = NULL;
	KUNIT_EXPECT_FALSE(test, bw_key_index_extend(index, s->sets, old));
}

static struct kunit_case key_set_cases[] = {
	KUNIT_CASE(sets_agree_with_the_model),
	KUNIT_CASE(keys_must_ascend),
	KUNIT_CASE(many_and_long_keys_are_all_found),
	KUNIT_CASE(the_index_names_every_list_that_matches),
	KUNIT_CASE(the_index_finds_a_domain_of_any_length),
	KUNIT_CASE(the_index_turns_strangers_away),
	KUNIT_CASE(the_index_takes_a_small_set_without_a_rebuild),
	{}
};

static struct kunit_suite key_set_suite = {
	.name = "bloomwall_key_set",
	.init = init,
	.test_cases = key_set_cases,
};

kunit_test_suite(key_set_suite);
