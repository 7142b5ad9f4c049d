// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <strings.h>

#include "answer/answer.h"
#include "core/ascii.h"
#include "report/verdict.h"

int bw_answer_open_files(const struct bw_lookup_options *options, struct bw_lookup **files)
{
	*files = options->file_count ? bw_lookup_open(options) : NULL;
	return options->file_count && !*files ? -1 : 0;
}

static int ask(struct bw_answerer *answerer, const struct bw_question *question,
	       const struct bw_address *client, const struct bw_match **matches)
{
	static const struct bw_lookup_options kernel;
	int count = -1;

	if (answerer->lookup)
		count = bw_lookup_check(answerer->lookup, question, client, false, matches);
	if (count >= 0)
		return count;
	bw_lookup_close(answerer->lookup);
	answerer->lookup = answerer->files ? bw_lookup_clone(answerer->files) :
					     bw_lookup_open(&kernel);
	if (!answerer->lookup)
		return -1;
	return bw_lookup_check(answerer->lookup, question, client, false, matches);
}

static enum bw_answer look_up(struct bw_answerer *answerer, const char *item, size_t len,
			      const char *client, const struct bw_match **match)
{
	const struct bw_match *matches = NULL;
	struct bw_address asker = {};
	struct bw_question question;
	enum bw_fault fault = bw_parse_question(item, len, &question, &answerer->buffer);
	int count;

	if (fault || (client && !bw_address_of_text(client, &asker))) {
		bw_error("%s", fault ? bw_fault_text(fault) : "the client is not an address");
		return BW_UNREADABLE;
	}
	count = ask(answerer, &question, &asker, &matches);
	*match = bw_deciding(matches, count);
	return count < 0 ? BW_UNAVAILABLE : BW_ANSWERED;
}

enum bw_answer bw_answer(struct bw_answerer *answerer, const char *item, size_t len,
			 const char *client, const struct bw_match **match)
{
	enum bw_answer answer;

	*match = NULL;
	bw_hold_errors(true);
	answer = look_up(answerer, item, len, client, match);
	bw_hold_errors(false);
	if (answer == BW_UNAVAILABLE && !answerer->failing)
		bw_error("%s", bw_last_error());
	if (answer != BW_UNREADABLE)
		answerer->failing = answer == BW_UNAVAILABLE;
	return answer;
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
