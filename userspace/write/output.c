// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "entry/text.h"
#include "read/formats/text/prose.h"
#include "util/available.h"
#include "util/json.h"
#include "write/output.h"

#define JSON_START "{\"entries\": ["
#define COUNT_ROOM 24

/**
 * bw_output_claim() - check that there is memory for more output, which matters on a tmpfs
 * @len: how many bytes are about to be written to standard output
 *
 * Return: 0, or -1 after reporting.
 */
int bw_output_claim(size_t len)
{
	if (bw_memory_claim_file(STDOUT_FILENO, len))
		return 0;
	return bw_error("too little memory is available for the output, whose file is kept in memory; write it to a disk or a pipe");
}

static int put_json(struct bw_output *output, const char *text, size_t len, u64 count)
{
	json_t *value = count ? json_pack("{ss%so}", "entry", text, len, "count",
					  bw_json_count(count)) : json_stringn(text, len);

	if (!value)
		return bw_error("out of memory");
	fputs(output->printed++ ? ", " : JSON_START, stdout);
	json_dumpf(value, stdout, JSON_ENCODE_ANY);
	json_decref(value);
	return ferror(stdout) ? bw_flush_output() : 0;
}

/* Not printf(), which would take as long as all the rest of `count`. */
static size_t format_count(u64 count, char *to)
{
	size_t len = 1;

	for (u64 rest = count; rest; rest /= 10)
		len++;
	to[0] = '\t';
	for (char *digit = to + len; count; count /= 10)
		*--digit = '0' + count % 10;
	return len;
}

/**
 * bw_output_entry() - print one prefix, name or URL
 * @output: the state of the output
 * @entry: the entry
 * @count: printed after it, unless it is 0
 *
 * Return: 0, or -1 after reporting.
 */
int bw_output_entry(struct bw_output *output, const struct bw_entry *entry, u64 count)
{
	char text[2 * BW_TEXT_MAX + COUNT_ROOM];
	size_t len = bw_format_entry(entry, text);

	if (bw_output_claim(len + COUNT_ROOM))
		return -1;
	if (output->json)
		return put_json(output, text, len, count);
	len = bw_prose_escape(entry, text, len);
	if (count)
		len += format_count(count, text + len);
	text[len++] = '\n';
	return fwrite_unlocked(text, 1, len, stdout) == len ? 0 : bw_flush_output();
}

/**
 * bw_output_end() - finish and flush the output
 * @output: the state of the output
 *
 * Return: 0, or -1 after reporting.
 */
int bw_output_end(struct bw_output *output)
{
	if (output->json)
		puts(output->printed ? "]}" : JSON_START "]}");
	return bw_flush_output();
}

static int put_prefixes(void *output, const struct bw_entry *entry)
{
	struct bw_entry prefix;

	bw_for_each_prefix(&prefix, entry) {
		if (bw_output_entry(output, &prefix, 0))
			return -1;
	}
	return 0;
}

/**
 * bw_output_set() - print a whole set in its minimal form, and flush the output
 * @set: the set
 * @json: print one JSON object instead of lines
 *
 * Return: 0, or -1 after reporting.
 */
int bw_output_set(struct bw_set *set, bool json)
{
	struct bw_output output = { .json = json };

	return bw_set_walk(set, BW_VIEW_MINIMAL, put_prefixes, &output) ?: bw_output_end(&output);
}
