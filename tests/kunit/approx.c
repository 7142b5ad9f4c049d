// SPDX-License-Identifier: GPL-2.0-only
/* Approximate filters, built here by the letter of uapi/bloomwall.h. */
#include <kunit/test.h>

#include "core/set/approx.h"
#include "core/util/hash.h"
#include "core/util/mem.h"
#include "keys.h"

#ifdef __KERNEL__
#define ROUNDS 300
#else
#define ROUNDS 20000
#endif

#define ENTRIES 60
/* More than one piece, and not a whole number of them. */
#define BLOCKS 33000
#define SIZE (BLOCKS * BLOOMWALL_FILTER_BLOCK)
#define SEED 0x0123456789abcdefULL

struct filter {
	struct bloomwall_filter header;
	u8 *bits;
	struct bw_approx *approx;
	unsigned int fetched;
	struct random_key entries[ENTRIES], request, found;
};

static int init(struct kunit *test)
{
	struct filter *filter = kunit_kzalloc(test, sizeof(*filter), GFP_KERNEL);

	if (!filter)
		return -ENOMEM;
	test->priv = filter;
	put_unaligned_le32(1, &filter->header.layout);
	put_unaligned_le64(SEED, &filter->header.seed);
	put_unaligned_le64(BLOCKS, &filter->header.blocks);
	filter->header.blocks_per_key = 2;
	filter->header.bits_per_block = 7;
	filter->bits = bw_alloc(SIZE);
	return filter->bits ? 0 : -ENOMEM;
}

static void clean_up(struct kunit *test)
{
	struct filter *filter = test->priv;

	if (!filter)
		return;
	bw_approx_free(filter->approx);
	bw_free(filter->bits, SIZE);
}

static void set_bits(struct filter *filter, u64 hash)
{
	for (int i = 0; i < filter->header.blocks_per_key; i++) {
		u64 block = ((hash >> 32) * BLOCKS + ((hash & U32_MAX) * BLOCKS >> 32)) >> 32;
		u64 x = hash;

		for (int j = 0; j < filter->header.bits_per_block; j++) {
			x *= 0xd1342543de82ef95ULL;
			filter->bits[block * 64 + (x >> 55) / 8] |= 1 << (x >> 55) % 8;
		}
		hash = (hash << 32 | hash >> 32) * 0x9e3779b97f4a7c15ULL;
	}
}

static void set_shape(__le64 *field, unsigned int bit)
{
	put_unaligned_le64(get_unaligned_le64(field) | BIT_ULL(bit), field);
}

static void add_key(struct filter *filter, const struct random_key *key)
{
	u32 depth = 0, paths = 0, start = 0, at;
	bool address = key->bytes[0] == '[';
	u64 host = SEED, tail = SEED;
	u8 bytes[8];

	for (at = 1; at <= key->host_len; at++) {
		if (at == key->host_len || (key->bytes[at - 1] == '.' && !address)) {
			host = bw_hash(key->bytes + start, at - start, host);
			depth += !address;
			start = at;
		}
	}
	if (key->len <= start + 1) {
		set_shape(key->len > start ? &filter->header.exact_depths :
			  &filter->header.name_depths, depth);
		set_bits(filter, key->len > start ? bw_hash(key->bytes + start, 1, host) : host);
		return;
	}
	for (; at <= key->len; at++) {
		if (at == key->len || key->bytes[at] <= BLOOMWALL_KEY_QUERY) {
			tail = bw_hash(key->bytes + start, at - start, tail);
			paths += key->bytes[start] == BLOOMWALL_KEY_PATH;
			start = at;
		}
	}
	set_shape(&filter->header.url_depths[depth],
		  memchr(key->bytes, BLOOMWALL_KEY_QUERY, key->len) ? 31 + paths : paths - 1);
	put_unaligned_le64(tail, bytes);
	set_bits(filter, bw_hash(bytes, 8, host));
}

static int begin(struct filter *filter, size_t len)
{
	const char *why = NULL;
	int error = bw_approx_begin((const u8 *)&filter->header, len, &filter->approx, &why);

	return error && !why ? -EFAULT : error;
}

/* In runs that straddle the pieces. */
static void load(struct kunit *test, struct filter *filter)
{
	const size_t run = 1000 * BLOOMWALL_FILTER_BLOCK;

	KUNIT_ASSERT_EQ(test, begin(filter, sizeof(filter->header)), 0);
	for (size_t at = 0; at < SIZE; at += run) {
		KUNIT_ASSERT_FALSE(test, bw_approx_complete(filter->approx));
		KUNIT_ASSERT_EQ(test, bw_approx_feed(filter->approx, filter->bits + at, run), 0);
	}
	KUNIT_ASSERT_TRUE(test, bw_approx_complete(filter->approx));
}

/* The filter is so empty that a match by chance is out of the question. */
static void check_requests(struct kunit *test, struct filter *filter, u64 state)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct bw_request request = random_request(&state, &filter->request, 3);
		struct bw_key_match match;
		bool hit = bw_approx_match(filter->approx, &request, &match);
		bool covered = false, named = false;

		for (const struct random_key *e = filter->entries; e < filter->entries + ENTRIES; e++) {
			struct bw_key entry = { e->bytes, e->len };

			covered |= entry_covers(entry, &request);
			named |= hit && !bw_key_compare(entry, bw_key_matched(&request, &match,
									      filter->found.bytes));
		}
		KUNIT_ASSERT_EQ(test, hit, covered);
		KUNIT_ASSERT_EQ(test, hit, named);
	}
}

static const u8 *fetch(void *context, u64 offset)
{
	struct filter *filter = context;

	filter->fetched++;
	return filter->bits + offset;
}

static void view(struct kunit *test, struct filter *filter)
{
	const char *why;

	bw_approx_free(filter->approx);
	filter->approx = NULL;
	KUNIT_ASSERT_EQ(test, bw_approx_view((const u8 *)&filter->header, sizeof(filter->header),
					     fetch, filter, &filter->approx, &why), 0);
}

static void lookups_follow_the_manual(struct kunit *test)
{
	struct filter *filter = test->priv;
	const u8 *bytes;
	u64 state = 3;
	size_t at = 0;

	for (int i = 0; i < ENTRIES; i++) {
		random_entry(&state, &filter->entries[i], 3);
		add_key(filter, &filter->entries[i]);
	}
	load(test, filter);
	check_requests(test, filter, state);

	KUNIT_ASSERT_EQ(test, bw_approx_header(filter->approx, &bytes), sizeof(filter->header));
	KUNIT_EXPECT_MEMEQ(test, bytes, &filter->header, sizeof(filter->header));
	for (size_t len; (len = bw_approx_bits(filter->approx, at, &bytes)); at += len)
		KUNIT_ASSERT_EQ(test, memcmp(bytes, filter->bits + at, len), 0);
	KUNIT_EXPECT_EQ(test, at, SIZE);

	view(test, filter);
	check_requests(test, filter, state);
}

static void only_shapes_in_use_are_looked_up(struct kunit *test)
{
	struct bw_request request = { (const u8 *)"example.a.b.\2x\2y\3q", 12, 18 };
	struct filter *filter = test->priv;
	struct bw_key_match match;

	set_shape(&filter->header.name_depths, 2);
	set_shape(&filter->header.name_depths, 4);
	set_shape(&filter->header.exact_depths, 2);
	set_shape(&filter->header.url_depths[3], 1);
	set_shape(&filter->header.url_depths[3], 32);
	view(test, filter);
	KUNIT_EXPECT_FALSE(test, bw_approx_match(filter->approx, &request, &match));
	KUNIT_EXPECT_FALSE(test, bw_approx_has6(filter->approx, (struct bw_ip6){ 1, 1 }));
	KUNIT_EXPECT_EQ(test, filter->fetched, 2);
}

static void addresses_match_but_never_local_ones_by_chance(struct kunit *test)
{
	const struct bw_ip6 listed = { 0x20010db8ULL << 32, 1 }, twin = { listed.hi, 2 };
	const struct bw_ip6 link_local = { 0xfe80ULL << 48, 1 };
	struct filter *filter = test->priv;
	u8 bytes[17] = { 6, 0x20, 0x01, 0x0d, 0xb8, [16] = 1 };

	set_bits(filter, bw_hash(bytes, sizeof(bytes), SEED));
	put_unaligned_le16(BLOOMWALL_FILTER_IPV6, &filter->header.flags);
	view(test, filter);
	KUNIT_EXPECT_TRUE(test, bw_approx_has6(filter->approx, listed));
	KUNIT_EXPECT_FALSE(test, bw_approx_has6(filter->approx, twin));

	memset(filter->bits, 0xff, SIZE);
	KUNIT_EXPECT_TRUE(test, bw_approx_has6(filter->approx, twin));
	KUNIT_EXPECT_FALSE(test, bw_approx_has6(filter->approx, link_local));
	put_unaligned_le16(BLOOMWALL_FILTER_LOCAL_IPV6, &filter->header.flags);
	view(test, filter);
	KUNIT_EXPECT_TRUE(test, bw_approx_has6(filter->approx, link_local));
}

static const u8 *note_offset(void *highest, u64 offset)
{
	*(u64 *)highest = max(*(u64 *)highest, offset);
	return NULL;
}

static void positions_have_64_bits(struct kunit *test)
{
	struct filter *filter = test->priv;
	const char *why;
	u64 highest = 0;

	put_unaligned_le64(BIT_ULL(40), &filter->header.blocks);
	put_unaligned_le16(BLOOMWALL_FILTER_IPV6, &filter->header.flags);
	KUNIT_ASSERT_EQ(test, bw_approx_view((const u8 *)&filter->header, sizeof(filter->header),
					     note_offset, &highest, &filter->approx, &why), 0);
	for (u64 i = 0; i < 100; i++)
		KUNIT_EXPECT_FALSE(test, bw_approx_has6(filter->approx, (struct bw_ip6){ 1, i }));
	KUNIT_EXPECT_EQ(test, highest >> 45, 1);
}

static void bad_filters_are_refused(struct kunit *test)
{
	/* A byte of the header, its value, and the result. */
	static const int damage[][3] = {
		{ 0, 2, -EINVAL }, { 4, 0, -EINVAL }, { 4, 9, -EINVAL }, { 5, 0, -EINVAL },
		{ 5, 17, -EINVAL }, { 6, 4, -EINVAL }, { 22, 1, -EINVAL }, { 21, 1, -ENOMEM },
	};
	struct filter *filter = test->priv;
	const size_t len = sizeof(filter->header);
	u8 *header = (u8 *)&filter->header;

	for (size_t i = 0; i < ARRAY_SIZE(damage); i++) {
		u8 before = header[damage[i][0]];

		header[damage[i][0]] = damage[i][1];
		KUNIT_ASSERT_EQ(test, begin(filter, len), damage[i][2]);
		header[damage[i][0]] = before;
	}
	KUNIT_ASSERT_EQ(test, begin(filter, 0), -EINVAL);
	KUNIT_ASSERT_EQ(test, begin(filter, len - 1), -EINVAL);
	KUNIT_ASSERT_EQ(test, begin(filter, len + 1), -EINVAL);

	put_unaligned_le64(0, &filter->header.blocks);
	KUNIT_ASSERT_EQ(test, begin(filter, len), -EINVAL);
	put_unaligned_le64(2, &filter->header.blocks);
	KUNIT_ASSERT_EQ(test, begin(filter, len), 0);
	KUNIT_EXPECT_EQ(test, bw_approx_feed(filter->approx, filter->bits, 63), -EINVAL);
	KUNIT_EXPECT_EQ(test, bw_approx_feed(filter->approx, filter->bits, 64), 0);
	KUNIT_EXPECT_EQ(test, bw_approx_feed(filter->approx, filter->bits, 128), -EINVAL);
	KUNIT_EXPECT_FALSE(test, bw_approx_complete(filter->approx));
}

static struct kunit_case approx_cases[] = {
	KUNIT_CASE(lookups_follow_the_manual),
	KUNIT_CASE(only_shapes_in_use_are_looked_up),
	KUNIT_CASE(addresses_match_but_never_local_ones_by_chance),
	KUNIT_CASE(positions_have_64_bits),
	KUNIT_CASE(bad_filters_are_refused),
	{}
};

static struct kunit_suite approx_suite = {
	.name = "bloomwall_approx",
	.init = init,
	.exit = clean_up,
	.test_cases = approx_cases,
};

kunit_test_suite(approx_suite);
