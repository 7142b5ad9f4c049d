// SPDX-License-Identifier: GPL-2.0-only
/* A real ClientHello in Initial packets that are encrypted here. */
#include <kunit/test.h>

#include "hellos.h"
#include "keys.h"
#include "witness.h"

#ifdef __KERNEL__
#define SHUFFLES 16
#else
#define SHUFFLES 2000
#endif

#define NAME "example.ads.www. "
#define HELLO_LEN ((u32)sizeof(OPENSSL_HELLO) - 1 - 5)

/* The one in the examples of both RFCs. */
static const struct bw_quic_id first_id = { 8, "\x83\x94\xc8\xf0\x3e\x51\x57\x08" };
static const struct bw_quic_id other_id = { 20, "chosen by the server" };

struct scratch {
	struct witness witness;
	struct bw_quic quic;
	bool version_2;
	u32 number;
	u32 frames_len, datagram_len;
	u8 frames[4096], datagram[8192];
	u16 order[HELLO_LEN];
};

static int init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct scratch), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void begin(struct scratch *s, const char *listed)
{
	witness_init(&s->witness, listed);
	s->quic = (struct bw_quic){};
	s->number = 0;
}

static void add_frames(struct scratch *s, struct bw_data frames)
{
	memcpy(s->frames + s->frames_len, frames.at, bw_data_len(frames));
	s->frames_len += bw_data_len(frames);
}

static void add_crypto(struct scratch *s, u32 offset, u32 len)
{
	const u8 *from = (const u8 *)OPENSSL_HELLO + 5 + offset % HELLO_LEN;
	u8 header[5] = { 6 };

	put_unaligned_be32(0x40004000 | offset << 16 | len, header + 1);
	add_frames(s, (struct bw_data){ header, header + sizeof(header) });
	add_frames(s, (struct bw_data){ from, from + len });
}

/* Appends the frames to the datagram as a packet, with one byte of its number and no real tag. */
static void append_packet(struct scratch *s, const struct bw_quic_id *keyed,
			  const struct bw_quic_id *to)
{
	u8 *packet = s->datagram + s->datagram_len, *number = packet + 10 + to->len;
	u8 mask[BW_QUIC_BLOCK];
	struct bw_quic_keys keys;

	add_frames(s, TEXT("\0\0\0"));
	bw_quic_derive(&keys, keyed, s->version_2);
	packet[0] = s->version_2 ? 0xd0 : 0xc0;
	put_unaligned_be32(s->version_2 ? BW_QUIC_V2 : BW_QUIC_V1, packet + 1);
	memcpy(packet + 5, to, 1 + to->len);
	put_unaligned_be32(0x4000 | (1 + s->frames_len + 16), number - 4);
	bw_quic_decrypt(&keys, s->number, s->frames, s->frames_len, number + 1);
	bw_quic_mask(&keys, number + 4, mask);
	packet[0] ^= mask[0] & 0x0f;
	*number = s->number++ ^ mask[1];
	s->datagram_len = number + 1 + s->frames_len + 16 - s->datagram;
	s->frames_len = 0;
}

static bool send_datagram(struct scratch *s)
{
	struct bw_data datagram = { s->datagram, s->datagram + s->datagram_len }, frames;
	struct bw_parser *parser = &s->witness.parser;
	struct bw_initial initial;
	bool blocked = false;

	s->datagram_len = 0;
	while (bw_quic_next(parser, &datagram, &initial))
		blocked |= bw_quic_open(&s->quic, parser, &initial, &frames) != BW_UNOPENED &&
			   bw_quic_read(&s->quic, parser, frames);
	return blocked;
}

static bool send_crypto(struct scratch *s, u32 offset, u32 len, const struct bw_quic_id *keyed,
			const struct bw_quic_id *to)
{
	add_crypto(s, offset, len);
	append_packet(s, keyed, to);
	return send_datagram(s);
}

static void end(struct kunit *test, const char *asked, unsigned long causes)
{
	struct scratch *s = test->priv;

	KUNIT_EXPECT_EQ(test, s->witness.held, 0);
	bw_quic_finish(&s->quic, &s->witness.heap);
	KUNIT_ASSERT_STREQ(test, (const char *)s->witness.asked, asked);
	KUNIT_ASSERT_EQ(test, s->witness.parser.causes, causes);
}

static void keys_of_the_rfcs(struct kunit *test)
{
	static const char *const expected[] = {
		"\x1f\x36\x96\x13\xdd\x76\xd5\x46\x77\x30\xef\xcb\xe3\xb1\xa2\x2d"
		"\x9f\x50\x44\x9e\x04\xa0\xe8\x10\x28\x3a\x1e\x99\x33\xad\xed\xd2"
		"\xfa\x04\x4b\x2f\x42\xa3\xfd\x3b\x46\xfb\x25\x5c",
		"\x8b\x1a\x0b\xc1\x21\x28\x42\x90\xa2\x9e\x09\x71\xb5\xcd\x04\x5d"
		"\x45\xb9\x5e\x15\x23\x5d\x6f\x45\xa6\xb1\x9c\xbc\xb0\x29\x4b\xa9"
		"\x91\xf7\x3e\x23\x51\xd8\xfa\x91\x66\x0e\x90\x9f",
	};
	struct bw_quic_keys keys;

	for (u32 version_2 = 0; version_2 < 2; version_2++) {
		bw_quic_derive(&keys, &first_id, version_2);
		KUNIT_EXPECT_MEMEQ(test, &keys, expected[version_2], sizeof(keys));
	}
}

/* Frames in any order, among others, in packets that may share a datagram. */
static bool send_shuffled(struct scratch *s, u64 *random, u32 frame_len)
{
	u32 count = DIV_ROUND_UP(HELLO_LEN, frame_len);
	bool blocked = false;

	for (u32 i = 0; i < count; i++) {
		u32 other = random_below(random, i + 1);

		s->order[i] = s->order[other];
		s->order[other] = i * frame_len;
	}
	for (u32 i = 0; i < count; i++) {
		add_crypto(s, s->order[i], min(frame_len, HELLO_LEN - s->order[i]));
		if (!random_below(random, 4))
			add_frames(s, TEXT("\1\0\0\3\x40\x10\0\1\2\3\4\5\6\7"));
		if (random_below(random, count) > 2 && i + 1 < count)
			continue;
		append_packet(s, &first_id, s->number ? &other_id : &first_id);
		if (random_below(random, 2) || i + 1 == count)
			blocked |= send_datagram(s);
	}
	return blocked;
}

static void shuffled(struct kunit *test)
{
	struct scratch *s = test->priv;
	u64 random = 1;

	for (u32 round = 0; round < SHUFFLES; round++) {
		bool listed = round & 2;

		begin(s, listed ? "example.ads." : "example.news.");
		s->version_2 = round & 1;
		KUNIT_ASSERT_EQ(test, send_shuffled(s, &random, 1 + round / 4 % HELLO_LEN), listed);
		end(test, NAME, 0);
	}
}

static void retry_starts_again(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL);
	send_crypto(s, 0, 50, &first_id, &first_id);
	send_crypto(s, 70, HELLO_LEN - 70, &other_id, &other_id);
	send_crypto(s, 0, 70, &other_id, &other_id);
	end(test, NAME, 0);
}

static void second_hello_in_another_version(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL);
	send_crypto(s, 0, HELLO_LEN, &first_id, &first_id);
	s->version_2 = true;
	send_crypto(s, 0, HELLO_LEN, &first_id, &other_id);
	send_crypto(s, HELLO_LEN, HELLO_LEN, &first_id, &other_id);
	end(test, NAME NAME, 0);
}

static void a_copy_is_matched_again(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL);
	KUNIT_EXPECT_FALSE(test, send_crypto(s, 0, HELLO_LEN, &first_id, &first_id));
	s->number = 0;
	s->witness.listed = "example.ads.";
	KUNIT_EXPECT_TRUE(test, send_crypto(s, 0, HELLO_LEN, &first_id, &first_id));
	end(test, NAME NAME, 0);
}

static void numbers_outgrow_their_byte(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL);
	for (u32 at = 0; at < HELLO_LEN; at += 31, s->number += 100)
		send_crypto(s, at, min(31U, HELLO_LEN - at), &first_id, &first_id);
	end(test, NAME, 0);
}

static void wrong_keys_and_frames_are_counted(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL);
	send_crypto(s, 0, HELLO_LEN, &other_id, &first_id);
	end(test, "", BIT(BW_MALFORMED_QUIC));

	begin(s, NULL);
	add_frames(s, TEXT("\x08"));
	send_crypto(s, 0, HELLO_LEN, &first_id, &first_id);
	end(test, "", BIT(BW_MALFORMED_QUIC));

	begin(s, NULL);
	add_crypto(s, 0, HELLO_LEN);
	append_packet(s, &first_id, &first_id);
	s->datagram_len--;
	send_datagram(s);
	end(test, "", BIT(BW_MALFORMED_QUIC));
	KUNIT_EXPECT_EQ(test, s->witness.decryptions, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(keys_of_the_rfcs),
	KUNIT_CASE(shuffled),
	KUNIT_CASE(retry_starts_again),
	KUNIT_CASE(second_hello_in_another_version),
	KUNIT_CASE(a_copy_is_matched_again),
	KUNIT_CASE(numbers_outgrow_their_byte),
	KUNIT_CASE(wrong_keys_and_frames_are_counted),
	{}
};

static struct kunit_suite quic_suite = { .name = "quic", .init = init, .test_cases = cases };
kunit_test_suite(quic_suite);
