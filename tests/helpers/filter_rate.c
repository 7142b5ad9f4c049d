// SPDX-License-Identifier: GPL-2.0-only
/*
 * filter_rate names|urls ENTRIES RATE STRANGERS: builds an approximate filter as `load` does, and
 * asks it for its members and for that many strangers, each of which makes one lookup.
 */
#include <pthread.h>
#include <time.h>

#include "bloom/build.h"
#include "core/set/approx.h"
#include "util/json.h"

#define THREADS 2
#define MOST_MEMBERS_ASKED 1000000

struct share {
	struct bw_filter_builder *builder;
	unsigned int thread;
	u64 entries;
	int result;
};

static bool urls;

/* No two numbers give the same key, and neighbours differ in one letter. */
static struct bw_request make_key(u64 number, u8 key[64])
{
	struct bw_request request = { .key = key };
	u8 *to = mempcpy(key, "example.", 8);

	for (int digit = 0; digit < 12; digit++, number >>= 4) {
		if (urls && digit == 4) {
			request.host_len = to + 1 - key;
			to = mempcpy(to, ".\2page-", 7);
		}
		*to++ = 'a' + (number & 15);
	}
	if (!urls) {
		*to++ = '.';
		request.host_len = to - key;
	}
	request.len = to - key;
	return request;
}

static void *add_share(void *context)
{
	struct share *share = context;
	int result = 0;
	u8 key[64];

	for (u64 i = share->thread; i < share->entries && !result; i += THREADS) {
		struct bw_entry entry = { .kind = BW_KEY, .key = { key, make_key(i, key).len } };

		result = bw_filter_add(share->builder, share->thread, &entry);
	}
	share->result = result;
	return NULL;
}

static int receive(void *context, unsigned int section, const void *bytes, size_t len)
{
	struct bw_approx **approx = context;
	const char *why;

	if (section == BLOOMWALL_SECTION_FILTER)
		return bw_approx_begin(bytes, len, approx, &why) ? bw_error("%s", why) : 0;
	return bw_approx_feed(*approx, bytes, len);
}

static struct bw_approx *build(u64 entries, double rate)
{
	struct bw_filter_builder *builder = bw_filter_begin(rate, entries, THREADS);
	struct bw_approx *approx = NULL;
	struct share shares[THREADS];
	pthread_t threads[THREADS];
	int result = 0;

	if (!builder)
		exit(BW_EXIT_ERROR);
	for (unsigned int i = 0; i < THREADS; i++) {
		shares[i] = (struct share){ builder, i, entries, 0 };
		if (pthread_create(&threads[i], NULL, add_share, &shares[i]))
			exit(BW_EXIT_ERROR);
	}
	for (unsigned int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		result |= shares[i].result;
	}
	if (result || bw_filter_finish(builder) || bw_filter_emit(builder, receive, &approx))
		exit(BW_EXIT_ERROR);
	bw_filter_free(builder);
	return approx;
}

static json_int_t count_matches(const struct bw_approx *approx, u64 first, u64 count, u64 step)
{
	struct bw_key_match match;
	json_int_t matches = 0;
	u8 key[64];

	for (u64 i = 0; i < count; i++) {
		struct bw_request request = make_key(first + i * step, key);

		matches += bw_approx_match(approx, &request, &match);
	}
	return matches;
}

static double cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(int argc, char **argv)
{
	json_int_t missed, wrong;
	u64 entries, strangers, asked;
	struct bloomwall_fill fill;
	struct bw_approx *approx;
	double rate, built, asking;

	if (argc != 5 || !bw_parse_count(argv[2], &entries) || !bw_parse_rate(argv[3], &rate) ||
	    !bw_parse_count(argv[4], &strangers) || !entries || !strangers)
		return bw_error("usage: filter_rate names|urls ENTRIES RATE STRANGERS");
	urls = !strcmp(argv[1], "urls");

	approx = build(entries, rate);
	built = cpu_ns();
	asked = min_t(u64, entries, MOST_MEMBERS_ASKED);
	missed = asked - count_matches(approx, 0, asked, entries / asked);
	asking = cpu_ns();
	wrong = count_matches(approx, entries, strangers, 1);
	asking = cpu_ns() - asking;

	bw_approx_fill(approx, &fill);
	bw_approx_free(approx);
	return bw_json_print(json_pack("{sI sI si sI sI sf sf}", "keys", (json_int_t)fill.keys,
				       "bits", (json_int_t)fill.bits, "hashes", fill.hashes,
				       "missed", missed, "wrong", wrong, "build_ns", built / entries,
				       "lookup_ns", asking / strangers));
}
