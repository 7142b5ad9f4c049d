// SPDX-License-Identifier: GPL-2.0-only
/*
 * {"cidr":"192.0.2.0/24",...}, one object to a line. No other key is guessed: Spamhaus's list of
 * autonomous systems has a "domain" that it does not mean to be blocked.
 */
#include <jansson.h>

#include "read/reader.h"

static bool json_recognise(struct bw_reader *reader, struct bw_span line)
{
	const char *key = reader->member->options->column;

	return bw_span_opens(line, "{") && bw_span_chop(&line, "}") &&
	       (bw_span_contains(line, key ?: "\"cidr\"") || bw_span_contains(line, "\"metadata\""));
}

static enum bw_fault read_object(struct bw_reader *reader, const json_t *object)
{
	const char *key = reader->member->options->column;
	const char *value = json_string_value(json_object_get(object, key ?: "cidr"));
	const char *type = json_string_value(json_object_get(object, "type"));

	if (!value)
		return type && !strcmp(type, "metadata") ? BW_OK : BW_BAD_SYNTAX;
	if (key)
		return bw_parse_any(bw_span_trim(bw_string_span(value)), &reader->parsed) ?:
		       bw_emit(reader);
	return bw_parse_addresses(bw_span_trim(bw_string_span(value)), &reader->parsed) ?:
	       bw_emit(reader);
}

static enum bw_fault json_read(struct bw_reader *reader, struct bw_span line)
{
	json_t *object = json_loadb(line.text, line.len, JSON_DECODE_INT_AS_REAL, NULL);
	enum bw_fault fault = read_object(reader, object);

	json_decref(object);
	return fault;
}

const struct bw_format bw_json_format = {
	.name = "json",
	.aliases = "jsonl ndjson spamhaus-json",
	.comments = "#;",
	.mixes = true,
	.recognise = json_recognise,
	.read = json_read,
};
