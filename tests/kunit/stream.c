// SPDX-License-Identifier: GPL-2.0-only
/* What TCP clients send gives the same requests whole, split at every byte, and shuffled. */
#include <kunit/test.h>

#include "hellos.h"
#include "keys.h"
#include "witness.h"

#ifdef __KERNEL__
#define SHUFFLES 8
#else
#define SHUFFLES 500
#endif

#define FIRST 0xffffff80U	/* so that sequence numbers wrap */
#define LISTED "example.ads."
#define NAME "example.ads.www. "
#define GET(path) "GET " path " HTTP/1.1\r\nHost: www.ads.example\r\n\r\n"
#define POST "POST /form HTTP/1.1\r\nHost: news.example\r\n"
#define EXPECT_100 "Expect: 100-continue\r\n"
#define PROXY_V2 "\r\n\r\n\0\r\nQUIT\n\x21\x11\0\014twelve bytes"
#define CCS "\x14\3\3\0\1\1"
#define DNS_HEAD(len, questions) "\0" len "id\1\0\0" questions "\0\0\0\0\0\0"

static const struct sample {
	const char *bytes;
	u32 len;
	const char *asked;
	bool dns;
	unsigned long causes;
} samples[] = {
#define SAMPLE(literal, ...) { literal, sizeof(literal) - 1, .asked = __VA_ARGS__ }
	SAMPLE(OPENSSL_HELLO, NAME),
	SAMPLE(CURL_TLS12_HELLO, NAME),
	SAMPLE(OPENSSL_HELLO CCS OPENSSL_HELLO "\x17\3\3\0\1x" GET("/"), NAME NAME),
	SAMPLE(OPENSSL_HELLO, NAME, .dns = true),
	SAMPLE("\x16\3\1\0\x08\1\0\0\x04\3\3xx", "", .causes = BIT(BW_MALFORMED_TLS)),
	SAMPLE("GET /a/../B%2fc?q=1 HTTP/1.1\r\nUser-Agent: curl/7.88.1\r\nAccept: */*\r\n"
	       "X-Host: x.example\r\nhOST:\t WWW.Ads.Example.:8080 \r\n\r\n",
	       "example.ads.www./B/c?q=1 "),
	SAMPLE("\r\nget  /x  HTTP/1.0\nHost:www.ads.example\n\n", "example.ads.www./x "),
	SAMPLE(GET("/1") GET("/2"), "example.ads.www./1 example.ads.www./2 "),
	SAMPLE(GET("/"), "example.ads.www./ ", .dns = true),
	SAMPLE("GET HTTP://u@ads.example?q HTTP/1.1\r\nHost: ADS.example:80\r\n\r\n",
	       "example.ads./?q "),
	SAMPLE("GET http://news.example/p HTTP/1.1\r\nHost: ads.example\r\n\r\n",
	       "example.news./p example.ads./p "),
	SAMPLE("GET /p HTTP/1.1\r\nHost: 192.0.2.1\r\nHost: ads.example\r\n\r\n",
	       "[192.0.2.1]./p example.ads. "),
	SAMPLE("GET /p HTTP/1.0\r\n\r\n" GET("/q"), "example.ads.www./q "),
	SAMPLE("CONNECT cdn.example:443 HTTP/1.1\r\nHost: cdn.example\r\n\r\n" OPENSSL_HELLO,
	       "example.cdn. " NAME),
	SAMPLE("PROXY TCP6 2001:db8::1 2001:db8::2 1 443\r\n" OPENSSL_HELLO, NAME),
	SAMPLE("PROXY UNKNOWN\r\n" GET("/"), "example.ads.www./ "),
	SAMPLE(PROXY_V2 GET("/"), "example.ads.www./ "),
	SAMPLE(PROXY_V2 DIG_QUERY, NAME, .dns = true),
	SAMPLE("\r\n\r\n\r\n" GET("/"), "example.ads.www./ "),
	SAMPLE("\5\1\0\5\1\0\3\013cdn.example\1\xbb" OPENSSL_HELLO, "example.cdn. " NAME),
	SAMPLE("\5\1\2\1\1u\0\5\1\0\4sixteen bytes...\0P" GET("/"), "example.ads.www./ "),
	SAMPLE("\5\1\0\5\1\0\1four\0\x35" DIG_QUERY, NAME),
	SAMPLE("\4\1\0Pfouruser\0" GET("/"), "example.ads.www./ "),
	SAMPLE("\4\1\1\xbb\0\0\0\1\0cdn.example\0" OPENSSL_HELLO, "example.cdn. " NAME),
	SAMPLE("\5\0\x0b\3" GET("/"), ""),
	SAMPLE("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "", .causes = BIT(BW_UNSUPPORTED_PROTOCOL)),
	SAMPLE(POST EXPECT_100 "Content-Length: 9999\r\n\r\n" GET("/yes"),
	       "example.news./form example.ads.www./yes "),
	SAMPLE(POST EXPECT_100 "Content-Length: 54\r\n\r\nTHE TEXT " GET("/no") GET("/yes"),
	       "example.news./form example.ads.www./yes "),
	SAMPLE(POST EXPECT_100 "Transfer-Encoding: chunked\r\n\r\nA\r\n0123456789\r\n0\r\n\r\n"
	       POST EXPECT_100 "Transfer-Encoding: chunked\r\n\r\n" GET("/yes"),
	       "example.news./form example.news./form example.ads.www./yes "),
	SAMPLE(POST "Content-Length: 45\r\n\r\n" GET("/no") GET("/yes"),
	       "example.news./form example.ads.www./yes "),
	SAMPLE(POST "Content-Length: 1\r\nTransfer-Encoding: gzip, Chunked\r\n\r\n"
	       "2D;x=y\r\n" GET("/no") "\r\n1\r\n0\r\n0\r\nHost: no.example\r\n\r\n" GET("/yes"),
	       "example.news./form example.ads.www./yes "),
	SAMPLE("PUT /a HTTP/1.1\nA:\nHostile: no.example\nAccept: */*\nHOST: news.example\nB: c\n"
	       "Content-Type: a/b\nX: y\nCONTENT-LENGTH: 45\nTranslate: f\nZ:\n\n" GET("/no")
	       POST "X: y\r\ntransfer-encoding: chunked\r\nX: y\r\n\r\n2d\r\n" GET("/no")
	       "\r\n0\r\n\r\n" GET("/yes"),
	       "example.news./a example.news./form example.ads.www./yes "),
	SAMPLE(POST "Content-Length: -1\r\n\r\n", "example.news./form ",
	       .causes = BIT(BW_MALFORMED_HTTP)),
	SAMPLE(POST "Transfer-Encoding: chunked\r\n\r\nfffffffffffffffff\r\n", "example.news./form ",
	       .causes = BIT(BW_MALFORMED_HTTP)),
	SAMPLE(POST "Upgrade: websocket\r\n\r\n\x81\x2d" GET("/no"), "example.news./form "),
	SAMPLE("SSH-2.0-OpenSSH_9.2\r\n" GET("/no"), ""),
	SAMPLE("OPTIONS sip:a@ads.example SIP/2.0\r\nHost: ads.example\r\n\r\n", ""),
	SAMPLE(DIG_QUERY, ""),
	SAMPLE(DIG_QUERY DIG_QUERY, NAME NAME, .dns = true),
	SAMPLE(DNS_HEAD("\x1a", "\2") "\1x\0\0\1\0\1\1y\0\0\1\0\1" DNS_HEAD("\x0c", "\0") DIG_QUERY,
	       "x. y. " NAME, .dns = true),
	SAMPLE(DNS_HEAD("\x0e", "\1") "\5x" DNS_HEAD("\x12", "\1") "\xc0\x0c\0\1\0\1" DIG_QUERY, NAME,
	       .dns = true, .causes = BIT(BW_MALFORMED_DNS)),
};

struct piece {
	u32 at, len;
};

struct scratch {
	struct witness witness;
	struct bw_stream stream;
	u64 random;
	struct piece pieces[2048];
	u8 bytes[7 * BW_MESSAGE_MAX];
};

static int init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct scratch), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static void begin(struct scratch *s, const char *listed, bool dns)
{
	witness_init(&s->witness, listed);
	bw_stream_init(&s->stream, FIRST, dns);
}

static bool send_piece(struct scratch *s, const void *bytes, u32 at, u32 len)
{
	return witness_segment(&s->witness, &s->stream, FIRST + at, bytes + at, len);
}

static void end(struct kunit *test, const char *asked, unsigned long causes)
{
	struct scratch *s = test->priv;

	KUNIT_EXPECT_EQ(test, s->witness.held, 0);
	bw_stream_desync(&s->stream, &s->witness.heap);
	KUNIT_ASSERT_STREQ(test, (const char *)s->witness.asked, asked);
	KUNIT_ASSERT_EQ_MSG(test, s->witness.parser.causes, causes, "%s", asked);
}

#define for_each_sample(sample) \
	for (const struct sample *sample = samples; sample < samples + ARRAY_SIZE(samples); sample++)

static void whole_messages_allocate_nothing(struct kunit *test)
{
	struct scratch *s = test->priv;

	for_each_sample(sample) {
		begin(s, NULL, sample->dns);
		KUNIT_EXPECT_FALSE(test, send_piece(s, sample->bytes, 0, sample->len));
		end(test, sample->asked, sample->causes);
		if (!sample->causes && *sample->asked)
			KUNIT_EXPECT_EQ_MSG(test, s->witness.allocations, 0, "%s", sample->asked);
	}
}

static void split_at_every_byte(struct kunit *test)
{
	struct scratch *s = test->priv;

	for_each_sample(sample) {
		for (u32 split = 1; split < sample->len; split++) {
			for (int reversed = 0; reversed < 2; reversed++) {
				begin(s, NULL, sample->dns);
				if (reversed)
					send_piece(s, sample->bytes, split, sample->len - split);
				send_piece(s, sample->bytes, 0, split);
				if (!reversed)
					send_piece(s, sample->bytes, split, sample->len - split);
				end(test, sample->asked, sample->causes);
			}
		}
	}
}

/* Pieces that cover len bytes in random order. Some overlap, and some come twice. */
static u32 shuffle(struct scratch *s, u32 len, u32 longest)
{
	u32 count = 0;

	for (u32 at = 0; at < len;) {
		struct piece piece = { at, 1 + random_below(&s->random, min(longest, len - at)) };
		u32 other = random_below(&s->random, count + 1);

		s->pieces[count++] = s->pieces[other];
		s->pieces[other] = piece;
		at += random_below(&s->random, 8) ? piece.len : piece.len / 2;
	}
	return count;
}

static bool send_shuffled(struct scratch *s, const void *bytes, u32 len, u32 longest)
{
	u32 count = shuffle(s, len, longest);
	bool blocked = false;

	for (u32 i = 0; i < count; i++)
		blocked |= send_piece(s, bytes, s->pieces[i].at, s->pieces[i].len);
	return blocked;
}

static void shuffled(struct kunit *test)
{
	struct scratch *s = test->priv;

	for_each_sample(sample) {
		for (u32 round = 0; round < SHUFFLES; round++) {
			begin(s, NULL, sample->dns);
			send_shuffled(s, sample->bytes, sample->len, 1 << round % 8);
			end(test, sample->asked, sample->causes);

			begin(s, LISTED, sample->dns);
			KUNIT_ASSERT_EQ(test, send_shuffled(s, sample->bytes, sample->len, 40),
					!!strstr(sample->asked, LISTED));
			KUNIT_ASSERT_EQ(test, s->witness.held, 0);
		}
	}
}

static u32 put_records(u8 *to, const u8 *handshake, u32 len, u32 record_len)
{
	u32 out = 0;

	for (u32 at = 0; at < len; at += record_len) {
		u32 size = min(record_len, len - at);

		memcpy(to + out, "\x16\3\1", 3);
		put_unaligned_be16(size, to + out + 3);
		memcpy(to + out + 5, handshake + at, size);
		out += 5 + size;
	}
	return out;
}

static void records_of_every_length(struct kunit *test)
{
	struct bw_data hello = TEXT(OPENSSL_HELLO);
	struct scratch *s = test->priv;

	hello.at += 5;
	for (u32 record_len = 1; record_len < bw_data_len(hello); record_len++) {
		begin(s, NULL, false);
		send_shuffled(s, s->bytes,
			      put_records(s->bytes, hello.at, bw_data_len(hello), record_len), 200);
		end(test, NAME, 0);
	}
}

/* A hello with size bytes after its header, padded so that its name comes last. */
static u32 put_long_hello(struct scratch *s, u32 size)
{
	static const char name[] = "\0\0\0\x14\0\x12\0\0\x0fwww.ads.example";
	u8 *hello = s->bytes + 4 * BW_MESSAGE_MAX;
	const u32 extensions = 4 + 2 + 32 + 1 + 2 + 1 + 2, name_len = sizeof(name) - 1;

	memset(hello, 0, size + 4);
	put_unaligned_be32(1 << 24 | size, hello);
	put_unaligned_be16(4 + size - extensions, hello + extensions - 2);
	put_unaligned_be32(21 << 16 | (size - extensions - name_len), hello + extensions);
	memcpy(hello + 4 + size - name_len, name, name_len);
	return put_records(s->bytes, hello, 4 + size, 4096);
}

static u32 put_long_head(struct scratch *s, u32 size)
{
	static const char rest[] = " HTTP/1.1\r\nHost: www.ads.example\r\n\r\n";

	memset(s->bytes, '/', size);
	memcpy(s->bytes, "GET ", 4);
	memcpy(s->bytes + size - strlen(rest), rest, strlen(rest));
	return size;
}

/* Its name comes last, behind many short headers. */
static u32 put_tall_head(struct scratch *s, u32 size)
{
	static const char first[] = "GET / HTTP/1.1\r\n", last[] = "\nHost: www.ads.example\r\n\r\n";

	for (u32 at = 0; at < size; at++)
		s->bytes[at] = "\nX: abcdefghi"[(size - strlen(last) - at) % 13];
	memcpy(s->bytes, first, strlen(first));
	s->bytes[strlen(first)] = 'X';
	memcpy(s->bytes + size - strlen(last), last, strlen(last));
	return size;
}

static void limit_of_a_message(struct kunit *test)
{
	struct scratch *s = test->priv;

	for (u32 longest = 100; longest <= 100000; longest *= 10) {
		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_long_hello(s, BW_MESSAGE_MAX), longest);
		end(test, NAME, 0);
		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_long_hello(s, BW_MESSAGE_MAX + 1), longest);
		end(test, "", BIT(BW_TOO_LONG));

		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_long_head(s, BW_MESSAGE_MAX), longest);
		end(test, "example.ads.www./ ", 0);
		KUNIT_EXPECT_LE(test, s->witness.most_held, WITNESS_HELD_MAX);
		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_long_head(s, BW_MESSAGE_MAX + 3), longest);
		end(test, "", BIT(BW_TOO_LONG));

		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_tall_head(s, BW_MESSAGE_MAX), longest);
		end(test, "example.ads.www./ ", 0);
		begin(s, NULL, false);
		send_shuffled(s, s->bytes, put_tall_head(s, BW_MESSAGE_MAX + 3), longest);
		end(test, "", BIT(BW_TOO_LONG));
	}
}

static void limit_of_the_window(struct kunit *test)
{
	struct scratch *s = test->priv;

	begin(s, NULL, false);
	for (u32 at = BW_REORDER_WINDOW - 1; at > 100; at -= 100)
		send_piece(s, s->bytes, at, 1);
	KUNIT_EXPECT_EQ(test, s->witness.parser.causes, 0);
	send_piece(s, s->bytes, BW_REORDER_WINDOW - 1, 2);
	KUNIT_EXPECT_EQ(test, s->witness.parser.causes, BIT(BW_OUT_OF_WINDOW));
	KUNIT_EXPECT_LE(test, s->witness.held, 67 * 1024);
	KUNIT_EXPECT_EQ(test, bw_stream_need(&s->stream, FIRST + BW_REORDER_WINDOW, 1), BW_NEED_PEEK);
	bw_stream_desync(&s->stream, &s->witness.heap);
}

static void a_body_beyond_4_gib_is_not_read(struct kunit *test)
{
	static const char head[] = POST "Content-Length: 10000000000\r\n\r\n", next[] = GET("/");
	struct scratch *s = test->priv;
	u32 seq = FIRST + strlen(head);
	const u32 step = 50000000;

	begin(s, NULL, false);
	send_piece(s, head, 0, strlen(head));
	for (u64 sent = 0; sent < 10000000000ULL; sent += step, seq += step)
		KUNIT_ASSERT_EQ(test, bw_stream_need(&s->stream, seq + step - 1, 1), BW_NEED_NOTHING);
	witness_segment(&s->witness, &s->stream, seq, (const u8 *)next, strlen(next));
	end(test, "example.news./form example.ads.www./ ", 0);
	KUNIT_EXPECT_EQ(test, s->witness.allocations, 0);
}

static void failed_allocations_are_counted(struct kunit *test)
{
	struct scratch *s = test->priv;

	for_each_sample(sample) {
		for (u32 fail_at = 1;; fail_at++) {
			begin(s, NULL, sample->dns);
			s->witness.fail_at = fail_at;
			s->random = 1;
			send_shuffled(s, sample->bytes, sample->len, 9);
			bw_stream_desync(&s->stream, &s->witness.heap);
			KUNIT_ASSERT_EQ(test, s->witness.held, 0);
			if (s->witness.allocations < fail_at)
				break;
			KUNIT_ASSERT_TRUE(test, s->witness.parser.causes & BIT(BW_NO_MEMORY));
		}
	}
}

static void only_messages_look_like_messages(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, bw_stream_opens(TEXT(OPENSSL_HELLO), false));
	KUNIT_EXPECT_TRUE(test, bw_stream_opens(TEXT("PROPPATCH /a HTT"), false));
	KUNIT_EXPECT_TRUE(test, bw_stream_opens(TEXT("CONNECT ads.exam"), false));
	KUNIT_EXPECT_TRUE(test, bw_stream_opens(TEXT(DIG_QUERY), true));
	KUNIT_EXPECT_FALSE(test, bw_stream_opens(TEXT(DIG_QUERY), false));
	KUNIT_EXPECT_FALSE(test, bw_stream_opens(TEXT("HTTP/1.1 200 OK\r"), true));
	KUNIT_EXPECT_FALSE(test, bw_stream_opens(TEXT("THE END OF A BOO"), true));
	KUNIT_EXPECT_FALSE(test, bw_stream_opens(TEXT("\x16\3\3\0\x7a\2\0\0\x76\3\3"), false));
	KUNIT_EXPECT_FALSE(test, bw_stream_opens(TEXT(""), true));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(whole_messages_allocate_nothing),
	KUNIT_CASE(split_at_every_byte),
	KUNIT_CASE(shuffled),
	KUNIT_CASE(records_of_every_length),
	KUNIT_CASE(limit_of_a_message),
	KUNIT_CASE(limit_of_the_window),
	KUNIT_CASE(a_body_beyond_4_gib_is_not_read),
	KUNIT_CASE(failed_allocations_are_counted),
	KUNIT_CASE(only_messages_look_like_messages),
	{}
};

static struct kunit_suite stream_suite = { .name = "stream", .init = init, .test_cases = cases };
kunit_test_suite(stream_suite);
