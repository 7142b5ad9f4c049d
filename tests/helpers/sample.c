// SPDX-License-Identifier: GPL-2.0-only
/* sample addresses|log|urls COUNT [FIRST]: prints lines for benchmarks, each made of its number. */
#include "kunit/keys.h"
#include "util/util.h"

static void put_address(u32 address)
{
	printf("%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
}

static void put_listed(u64 *state)
{
	put_address(random_next(state));
	putchar('\n');
}

/* Half of the lines are from visitors who come once, and the rest fall off by a power law. */
static void put_request(u64 *state)
{
	u64 visitor = random_next(state) >> (random_below(state, 2) ? 0 : 44 + random_below(state, 20));

	put_address(random_next(&visitor));
	printf(" - - [10/Oct/2025:13:%02u:%02u +0000] \"GET /item/%u HTTP/1.1\" 200 %u \"-\" \"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Firefox/128.0\"\n",
	       random_below(state, 60), random_below(state, 60), random_below(state, 1000000),
	       random_below(state, 50000));
}

static void put_url(u64 *state)
{
	u32 site = random_below(state, 200000), directory = random_below(state, 100);

	printf("http://www.site%u.example/files/%u/%016llx.html\n", site, directory,
	       random_next(state));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*put)(u64 *state);
	} kinds[] = { { "addresses", put_listed }, { "log", put_request }, { "urls", put_url } };
	u64 count, number = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds) && argc >= 3; i++) {
		if (strcmp(argv[1], kinds[i].name) || !bw_parse_count(argv[2], &count) ||
		    (argc > 3 && !bw_parse_count(argv[3], &number)))
			continue;
		for (; count-- && !ferror(stdout); number++)
			kinds[i].put(&(u64){ random_next(&(u64){ number }) });
		return !!bw_flush_output();
	}
	return bw_error("usage: sample addresses|log|urls COUNT [FIRST]");
}
