// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "core/util/ascii.h"
#include "extras/server/answer.h"
#include "report/verdict.h"

int bw_answer_open_files(const struct bw_lookup_options *options, struct bw_lookup **files)
{
	*files = options->file_count ? bw_lookup_open(options) : NULL;
	return options->file_count && !*files ? -1 : 0;
}

static int check_or_reconnect(struct bw_answerer *answerer, const struct bw_question *question,
			      const struct bw_check_traffic *traffic,
			      const struct bw_match **matches)
{
	int count = -1;

	if (answerer->lookup)
		count = bw_lookup_check(answerer->lookup, question, traffic, false, matches);
	if (count >= 0)
		return count;
	bw_lookup_close(answerer->lookup);
	answerer->lookup = answerer->files ? bw_lookup_clone(answerer->files) :
					     bw_lookup_open(answerer->options);
	if (!answerer->lookup)
		return -1;
	return bw_lookup_check(answerer->lookup, question, traffic, false, matches);
}

static enum bw_answer_status look_up(struct bw_answerer *answerer, const char *item, size_t len,
				     const struct bw_traffic_hints *hints,
				     const struct bw_match **match)
{
	const struct bw_match *matches = NULL;
	struct bw_question question;
	struct bw_check_traffic traffic;
	enum bw_parse_error reason = bw_parse_question(item, len, &question, &answerer->buffer);
	int count;

	if (reason)
		bw_error("%s", bw_parse_error_text(reason));
	if (reason || bw_traffic_of_item(item, len, &question, hints, &traffic))
		return BW_UNREADABLE;
	count = check_or_reconnect(answerer, &question, &traffic, &matches);
	*match = bw_deciding(matches, count);
	return count < 0 || bw_lookup_require_lists(answerer->lookup) ? BW_UNAVAILABLE : BW_ANSWERED;
}

enum bw_answer_status bw_answer(struct bw_answerer *answerer, const char *item, size_t len,
				const struct bw_traffic_hints *hints, const struct bw_match **match)
{
	const size_t kept = sizeof(answerer->failure) - 1;
	enum bw_answer_status answer;

	*match = NULL;
	bw_defer_errors(true);
	answer = look_up(answerer, item, len, hints, match);
	bw_defer_errors(false);
	if (answer == BW_ANSWERED)
		answerer->failure[0] = '\0';
	if (answer == BW_UNAVAILABLE && strncmp(answerer->failure, bw_last_error(), kept)) {
		strncpy(answerer->failure, bw_last_error(), kept);
		bw_error("%s", bw_last_error());
	}
	return bw_match_blocks(*match) ? BW_ANSWERED : answer;
}

bool bw_answer_ready(struct bw_answerer *answerer)
{
	const struct bw_match *match;

	bw_answer(answerer, "::", 2, &(struct bw_traffic_hints){}, &match);
	return !answerer->failure[0];
}

/*
 * Squid leaves a URL's structure and its own escapes as they are, so decoding "%23" there would
 * turn part of a path into a fragment. Only the brackets of an address must be put back.
 */
size_t bw_answer_decode(char *item)
{
	const char *slash = strchr(item, '/');
	bool whole = !slash || (slash - item >= 3 && !strncasecmp(slash - 3, "%3A//", 5));
	char *to = item;

	for (const char *from = item; *from; from++) {
		int byte = from[1] ? bw_escape_value((const u8 *)from) : -1;

		if (byte == '[' || byte == ']' || (byte >= 0 && whole)) {
			*to++ = byte;
			from += 2;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return to - item;
}

char *bw_answer_encode(const char *text)
{
	char *word = malloc(3 * strlen(text) + 1), *to = word;

	if (!word)
		return NULL;
	for (; *text; text++) {
		if (isalnum((u8)*text) || strchr("_.-/", *text))
			*to++ = *text;
		else
			to += sprintf(to, "%%%02X", (u8)*text);
	}
	*to = '\0';
	return word;
}
