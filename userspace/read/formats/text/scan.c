// SPDX-License-Identifier: GPL-2.0-only
/* Every address, prefix and range in any text. It takes the stream, as a line may be of any length. */
#include "entry/scan.h"
#include "read/parser/reader.h"
#include "stream/infile.h"
#include "util/util.h"

#define BUFFER_SIZE (256 << 10)

/* A line's result is its first error; or else whether it has an address. */
static void scan_part(struct bw_reader *reader, struct bw_span text, size_t *at, size_t limit,
		      enum bw_parse_error *result)
{
	while (!reader->failed) {
		enum bw_parse_error reason = bw_scan_address(text, at, limit, &reader->parsed.entry);

		if (reason == BW_NO_ADDRESS)
			break;
		if (!*result || *result == BW_NO_ADDRESS)
			*result = reason;
		if (!reason)
			bw_emit(reader);
	}
}

static void end_line(struct bw_reader *reader, enum bw_parse_error *result, bool blank)
{
	reader->number++;
	if (*result != BW_NO_ADDRESS || !(blank || bw_is_comment(bw_span_trim(reader->line))))
		bw_account(reader, *result);
	*result = BW_NO_ADDRESS;
}

static int scan_stream(struct bw_reader *reader)
{
	char *buffer = malloc(BUFFER_SIZE);
	enum bw_parse_error result = BW_NO_ADDRESS;
	size_t kept = 0, at = 0;
	bool ended = false;

	if (!buffer)
		return bw_error("out of memory");
	while (!ended && !reader->failed) {
		ssize_t len = bw_infile_read(reader->member->stream, buffer + kept, BUFFER_SIZE - kept);
		struct bw_span rest = { buffer, kept + len };

		reader->failed = len < 0;
		ended = rest.len < BUFFER_SIZE;
		while (!reader->failed &&
		       (ended ? rest.len : bw_span_has(rest, reader->member->newline))) {
			reader->line = bw_span_cut(&rest, reader->member->newline);
			scan_part(reader, reader->line, &at, reader->line.len, &result);
			end_line(reader, &result, !bw_span_trim(reader->line).len);
			at = 0;
		}
		if (reader->failed)
			break;
		/* Of a long line, keep only the end, with a little of what is before it. */
		if (rest.len > BUFFER_SIZE / 2) {
			scan_part(reader, rest, &at, rest.len - BW_SCAN_MAX, &result);
			at -= rest.len - 2 * BW_SCAN_MAX;
			rest = bw_span_from(rest, rest.len - 2 * BW_SCAN_MAX);
		}
		kept = rest.len;
		memmove(buffer, rest.text, kept);
	}
	free(buffer);
	return reader->failed ? -1 : 0;
}

const struct bw_format bw_scan_format = {
	.name = "scan",
	.comments = "",
	.read_stream = scan_stream,
};
