// SPDX-License-Identifier: GPL-2.0-only
/*
 * Strings are sorted by their first bytes first. Following a pointer for each byte would miss the
 * cache each time, so each string has a word beside its pointer, with its next seven bytes and
 * then how many are left, up to 8. "example.ads." is "example" 8 at depth 0, and ".ads.\0\0" 5 at
 * depth 7. Words order as their strings do, and are loaded again only when a group's are all equal.
 */
#include <pthread.h>

#include "set/radix.h"

#define DIGIT_BITS 11
#define DIGITS (1 << DIGIT_BITS)
#define WORD_BYTES 7
#define FEW 24
#define AHEAD 8
#define WORTH_A_THREAD 16384
#define SAMPLE 63

static void scatter(const u32 *from, u32 *to, size_t count, size_t *places, unsigned int shift)
{
	size_t total = 0;

	for (size_t digit = 0; digit < DIGITS; digit++) {
		total += places[digit];
		places[digit] = total - places[digit];
	}
	for (size_t i = 0; i < count; i++)
		to[places[from[i] >> shift & (DIGITS - 1)]++] = from[i];
}

void bw_radix_numbers(u32 *numbers, u32 *sorted, size_t count)
{
	size_t places[3][DIGITS] = {};

	for (size_t i = 0; i < count; i++) {
		places[0][numbers[i] % DIGITS]++;
		places[1][(numbers[i] >> DIGIT_BITS) % DIGITS]++;
		places[2][numbers[i] >> 2 * DIGIT_BITS]++;
	}
	scatter(numbers, sorted, count, places[0], 0);
	scatter(sorted, numbers, count, places[1], DIGIT_BITS);
	scatter(numbers, sorted, count, places[2], 2 * DIGIT_BITS);
}

static void load_words(struct bw_string *strings, size_t count, u32 depth)
{
	for (size_t i = 0; i < count; i++) {
		struct bw_key key = bw_string_bytes(&strings[i]);
		u32 left = key.len - depth;
		u64 mask = ~(U64_MAX >> 8 * min_t(u32, left, WORD_BYTES));

		if (i + AHEAD < count)
			prefetch(strings[i + AHEAD].record + depth);
		strings[i].word = (get_unaligned_be64(key.bytes + depth) & mask) |
				  min_t(u32, left, WORD_BYTES + 1);
	}
}

static bool less(const struct bw_string *a, const struct bw_string *b)
{
	if (a->word != b->word)
		return a->word < b->word;
	return bw_key_compare(bw_string_bytes(a), bw_string_bytes(b)) < 0;
}

static void sort_few(struct bw_string *strings, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct bw_string string = strings[i];
		size_t place = i;

		for (; place && less(&string, &strings[place - 1]); place--)
			strings[place] = strings[place - 1];
		strings[place] = string;
	}
}

static u64 differing_bits(const struct bw_string *strings, size_t count)
{
	u64 bits = 0;

	for (size_t i = 1; i < count; i++)
		bits |= strings[i].word ^ strings[0].word;
	return bits;
}

/*
 * Groups strings in place by eight bits of their words. Group g is from starts[g] to starts[g + 1].
 * Every swap settles one string, and none waits for the one before, so their misses overlap.
 */
static void group(struct bw_string *strings, size_t count, unsigned int shift, size_t starts[257])
{
	size_t next[256] = {}, left = count;

	for (size_t i = 0; i < count; i++)
		next[(u8)(strings[i].word >> shift)]++;
	starts[0] = 0;
	for (unsigned int g = 0; g < 256; g++) {
		starts[g + 1] = starts[g] + next[g];
		next[g] = starts[g];
	}
	while (left) {
		for (unsigned int g = 0; g < 256; g++) {
			left -= starts[g + 1] - next[g];
			for (size_t i = next[g]; i < starts[g + 1]; i++) {
				struct bw_string string = strings[i];
				size_t place = next[(u8)(string.word >> shift)]++;

				strings[i] = strings[place];
				strings[place] = string;
			}
		}
	}
}

/* Goes deeper until the words differ, and returns that depth, or 0 if all strings are equal. */
static u64 tell_apart(struct bw_string *strings, size_t count, u32 *depth)
{
	for (;;) {
		u64 differing = differing_bits(strings, count);

		if (differing || (u8)strings[0].word <= WORD_BYTES)
			return differing;
		*depth += WORD_BYTES;
		load_words(strings, count, *depth);
	}
}

/* It calls itself for all groups but the largest, so the stack stays shallow on any input. */
static void sort(struct bw_string *strings, size_t count, u32 depth)
{
	while (count > FEW) {
		u64 differing = tell_apart(strings, count, &depth);
		size_t starts[257], largest = 0, largest_count = 0;

		if (!differing)
			return;
		group(strings, count, max(fls64(differing) - 8, 0), starts);
		for (unsigned int g = 0; g < 256; g++) {
			size_t start = starts[g], size = starts[g + 1] - start;

			if (size > largest_count) {
				start = largest;
				size = largest_count;
				largest = starts[g];
				largest_count = starts[g + 1] - largest;
			}
			if (size > 1)
				sort(strings + start, size, depth);
		}
		strings += largest;
		count = largest_count;
	}
	sort_few(strings, count);
}

struct part {
	struct bw_string *strings;
	size_t count;
	u32 depth;
};

static void *sort_part(void *context)
{
	const struct part *part = context;

	sort(part->strings, part->count, part->depth);
	return NULL;
}

/* Puts first the strings whose words are below a sample's median, and returns how many. */
static size_t split(struct bw_string *strings, size_t count)
{
	struct bw_string sample[SAMPLE];
	size_t low = 0;

	for (size_t i = 0; i < SAMPLE; i++)
		sample[i] = strings[count / SAMPLE * i];
	sort_few(sample, SAMPLE);
	for (size_t i = 0; i < count; i++) {
		struct bw_string string = strings[i];

		strings[i] = strings[low];
		strings[low] = string;
		low += string.word < sample[SAMPLE / 2].word;
	}
	return low;
}

static void sort_in_two(struct bw_string *strings, size_t count)
{
	struct part low = { strings, 0, 0 };
	pthread_t thread;

	if (!tell_apart(strings, count, &low.depth))
		return;
	low.count = split(strings, count);
	if (pthread_create(&thread, NULL, sort_part, &low)) {
		sort(strings, count, low.depth);
		return;
	}
	sort(strings + low.count, count - low.count, low.depth);
	pthread_join(thread, NULL);
}

static bool ascend(const struct bw_string *strings, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (bw_key_compare(bw_string_bytes(&strings[i - 1]), bw_string_bytes(&strings[i])) > 0)
			return false;
	return true;
}

/* The output of another set, or of "merge", is already sorted. */
void bw_radix_strings(struct bw_string *strings, size_t count)
{
	if (ascend(strings, count))
		return;
	load_words(strings, count, 0);
	if (count < WORTH_A_THREAD)
		sort(strings, count, 0);
	else
		sort_in_two(strings, count);
}
