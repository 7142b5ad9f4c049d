// SPDX-License-Identifier: GPL-2.0-only
/* DNS datagrams, and their answers. */
#include <kunit/test.h>

#include "witness.h"

#define QUERY(flags, additional) "id" flags "\0\1\0\0\0\0\0" additional
#define ADS "\3AdS\7example\0\0\x41\0\1"

static int init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct witness), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void expect(struct kunit *test, struct bw_data query, const char *asked, bool malformed)
{
	struct witness *witness = test->priv;
	struct bw_data question;

	witness_init(witness, NULL);
	bw_dns_read_datagram(&witness->parser, query, &question);
	KUNIT_EXPECT_STREQ(test, (const char *)witness->asked, asked);
	KUNIT_EXPECT_EQ(test, witness->parser.causes, malformed ? BIT(BW_MALFORMED_DNS) : 0);
}

static void only_queries_are_matched(struct kunit *test)
{
	struct bw_data whole = TEXT(QUERY("\1\0", "\0") ADS);

	expect(test, whole, "example.ads. ", false);
	expect(test, TEXT(QUERY("\x81\0", "\0") ADS), "", false);
	expect(test, TEXT(QUERY("\x28\0", "\0") ADS), "", false);
	expect(test, TEXT(QUERY("\1\0", "\0") "\0\0\2\0\1"), "", false);
	while (whole.end-- > whole.at)
		expect(test, whole, "", true);
}

static void a_label_stays_one_label(struct kunit *test)
{
	expect(test, TEXT(QUERY("\1\0", "\0") "\013ads.example\0\0\1\0\1"), "ads%2Eexample. ", false);
	expect(test, TEXT(QUERY("\1\0", "\0") "\x0c_Long-0\xff\2\0[Z" ADS),
	       "example.ads._long-0%FF%02%00%5Bz. ", false);
}

static struct bw_data long_query(u8 *to, u32 name_len, u8 filler)
{
	u8 *name = to + BW_DNS_HEADER;

	memcpy(to, QUERY("\1\0", "\0"), BW_DNS_HEADER);
	memset(name, filler, name_len + 1);
	for (u32 at = 0; at < name_len; at += 64)
		name[at] = min(name_len - at, 63U);
	memset(name + name_len + 1, 0, 5);
	return (struct bw_data){ to, name + name_len + 6 };
}

static void limit_of_a_name(struct kunit *test)
{
	struct witness *witness = test->priv;
	struct bw_data question;
	u8 query[300];

	witness_init(witness, "a");
	KUNIT_EXPECT_EQ(test, bw_dns_read_datagram(&witness->parser, long_query(query, 253, 'A'),
						   &question), BW_READ_BLOCKED);
	KUNIT_EXPECT_EQ(test, witness->parser.request.len, 254);
	KUNIT_EXPECT_EQ(test, bw_data_len(question), BW_DNS_QUESTION_MAX);
	expect(test, long_query(query, 254, 'A'), "", true);

	witness_init(witness, NULL);
	bw_dns_read_datagram(&witness->parser, long_query(query, 253, ' '), &question);
	KUNIT_EXPECT_EQ(test, witness->parser.request.len, 3 * 61 + sizeof(".%.") - 1);
}

static void expect_answer(struct kunit *test, struct bw_data query, bool nxdomain,
			  struct bw_data expected)
{
	struct witness *witness = test->priv;
	u8 answer[BW_DNS_ANSWER_MAX];
	struct bw_data question;

	witness_init(witness, "example.ads.");
	KUNIT_ASSERT_EQ(test, bw_dns_read_datagram(&witness->parser, query, &question),
			BW_READ_BLOCKED);
	KUNIT_ASSERT_EQ(test, bw_dns_answer(query, question, nxdomain, answer),
			bw_data_len(expected));
	KUNIT_EXPECT_MEMEQ(test, &answer[0], expected.at, bw_data_len(expected));
}

static void answers(struct kunit *test)
{
	expect_answer(test, TEXT(QUERY("\1\x20", "\0") ADS), true, TEXT(QUERY("\x81\x83", "\0") ADS));
	expect_answer(test, TEXT(QUERY("\0\x10", "\1") ADS "\0\0\x29\x10\0\0\0\x80\0\0\4opts"), false,
		      TEXT(QUERY("\x84\x90", "\1") ADS "\0\0\x29\4\xd0\0\0\x80\0\0\0"));
	expect_answer(test, TEXT(QUERY("\1\0", "\1") ADS "\0\0\x29\x10\0\0\0\x80\0\0"), true,
		      TEXT(QUERY("\x81\x83", "\0") ADS));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(only_queries_are_matched),
	KUNIT_CASE(a_label_stays_one_label),
	KUNIT_CASE(limit_of_a_name),
	KUNIT_CASE(answers),
	{}
};

static struct kunit_suite dns_suite = { .name = "dns", .init = init, .test_cases = cases };
kunit_test_suite(dns_suite);
