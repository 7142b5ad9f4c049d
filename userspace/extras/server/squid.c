// SPDX-License-Identifier: GPL-2.0-only
#include "extras/server/squid.h"
#include "report/verdict.h"

#define BLANKS " \t\r"

/* A line that is too long is truncated. Its start still has the channel and the host. */
static bool read_line(FILE *in, char *line, size_t size)
{
	size_t len = 0;
	int byte;

	while ((byte = getc_unlocked(in)) != EOF && byte != '\n') {
		if (len < size - 1)
			line[len++] = byte;
	}
	line[len] = '\0';
	return byte != EOF || len;
}

static void put_pair(FILE *out, const char *key, const char *value)
{
	char *word = bw_answer_encode(value);

	if (word)
		fprintf(out, " %s=%s", key, word);
	free(word);
}

static void answer_item(struct bw_squid *squid, char *item, const char *client, FILE *out)
{
	/* Squid sends a bare address for both %SRC and %DST, so it may be on either side. */
	struct bw_traffic_hints hints = { .client = client, .lone_address = BLOOMWALL_SIDE_BOTH };
	const struct bw_match *match;
	size_t len = bw_answer_decode(item);

	if (bw_answer(&squid->answerer, item, len, &hints, &match) == BW_UNAVAILABLE &&
	    !squid->fail_open) {
		fputs("BH", out);
		put_pair(out, "message", bw_last_error());
		return;
	}
	/* An item that is not an address, name or URL is answered as unlisted. */
	fputs(bw_match_blocks(match) ? "OK" : "ERR", out);
	if (bw_match_blocks(match) && squid->explain) {
		put_pair(out, "message", match->list);
		put_pair(out, "log", match->list);
	}
}

static void answer_line(struct bw_squid *squid, char *line, FILE *out)
{
	char *item = strtok_r(line, BLANKS, &line), *client;
	struct bw_address address;

	if (item && !item[strspn(item, "0123456789")]) {
		fprintf(out, "%s ", item);
		item = strtok_r(NULL, BLANKS, &line);
	}
	/* Squid's own requests have no client, which it writes as "-". */
	client = strtok_r(NULL, BLANKS, &line);
	if (!squid->with_client || !client || !bw_address_of_text(client, &address))
		client = NULL;
	if (item)
		answer_item(squid, item, client, out);
	else
		fputs("ERR", out);
	fputc('\n', out);
}

/**
 * bw_squid_answer() - answer each line from Squid with one line
 * @squid: the options and the state
 * @in: the requests; the function returns at their end
 * @out: the answers; the function also returns if writing fails
 */
void bw_squid_answer(struct bw_squid *squid, FILE *in, FILE *out)
{
	char line[BW_LINE_MAX];

	while (!fflush(out) && read_line(in, line, sizeof(line)))
		answer_line(squid, line, out);
}
