// SPDX-License-Identifier: GPL-2.0-only
/*
 * urls FIRST COUNT STEP: prints the URLs of those numbers. No two below 2^40 have the same URL.
 * They are short, as length costs time to parse and no memory in a filter.
 */
#include <stdio.h>

#include "core/util/ascii.h"
#include "util/util.h"

#define PATTERN "http://HHH.example/PPPPPPP\n"
#define LINE (sizeof(PATTERN) - 1)
#define HOST_AT 7
#define PATH_AT 19
#define BATCH 4096

/* Each step can be undone, which is why URLs never repeat. */
static u64 scramble(u64 number)
{
	number = number * 0x9e3779b97f % BIT_ULL(40);
	return number ^ number >> 20;
}

/* A letter from a to p for each four bits. */
static void spell(char *to, u32 bits, size_t len)
{
	u64 spread = bits;
	u8 letters[8];

	spread = (spread | spread << 16) & 0x0000ffff0000ffff;
	spread = (spread | spread << 8) & 0x00ff00ff00ff00ff;
	spread = (spread | spread << 4) & BW_EACH(0x0f);
	put_unaligned_le64(spread + BW_EACH('a'), letters);
	memcpy(to, letters, len);
}

int main(int argc, char **argv)
{
	static char lines[BATCH][LINE];
	u64 number, count, step;

	if (argc != 4 || !bw_parse_count(argv[1], &number) || !bw_parse_count(argv[2], &count) ||
	    !bw_parse_count(argv[3], &step)) {
		fputs("usage: urls FIRST COUNT STEP\n", stderr);
		return 2;
	}
	setbuf(stdout, NULL);
	for (size_t i = 0; i < BATCH; i++)
		memcpy(lines[i], PATTERN, LINE);
	while (count) {
		size_t batch = min_t(u64, count, BATCH);

		for (size_t i = 0; i < batch; i++, number += step) {
			u64 bits = scramble(number);

			spell(lines[i] + HOST_AT, bits >> 28, 3);
			spell(lines[i] + PATH_AT, bits, 7);
		}
		if (fwrite(lines, LINE, batch, stdout) != batch)
			return 1;
		count -= batch;
	}
	return 0;
}
