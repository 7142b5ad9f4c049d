// SPDX-License-Identifier: GPL-2.0-only
/*
 * JSON, with yajl for the syntax. Objects on lines of their own are read as lines, so a bad one is
 * only skipped and they may be of any number. Anything else is read as a stream of documents.
 */
#include <yajl/yajl_parse.h>

#include "entry/scan.h"
#include "read/formats/document/document.h"
#include "stream/infile.h"
#include "util/util.h"

#define CHUNK_SIZE (256 << 10)

/* yajl goes over an unfinished string again with each chunk. */
#define STRING_MAX (8 << 20)

struct parser {
	struct bw_document document;
	yajl_handle yajl;
	u64 document_bytes, token_bytes;
	u64 documents;			/* that were read */
	bool found;
	bool in_comment, in_line;
};

/* A document is read when the next one starts, as only then is it known to be one of several. */
static void read_document(struct parser *parser, bool is_record)
{
	struct bw_reader *reader = parser->document.reader;
	bool found = bw_document_read(&parser->document, is_record);
	u64 number = reader->number;

	if (!found && is_record) {
		reader->number = parser->document.first_line;
		reader->line = bw_string_span("{...}");
		bw_account(reader, BW_NO_ENTRY);
		reader->number = number;
	}
	parser->found |= found;
	parser->documents++;
	parser->document_bytes = 0;
}

static int add(struct parser *parser, enum bw_node_type type, const void *text, size_t len)
{
	if (!parser->document.depth && parser->document.nr_nodes)
		read_document(parser, true);
	parser->token_bytes = 0;
	return !parser->document.reader->failed &&
	       bw_document_add(&parser->document, type, (struct bw_span){ text, len });
}

static int on_null(void *parser)
{
	return add(parser, BW_NODE_LITERAL, "", 0);
}

static int on_boolean(void *parser, int value)
{
	return add(parser, BW_NODE_LITERAL, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *parser, const char *text, size_t len)
{
	return add(parser, BW_NODE_LITERAL, text, len);
}

static int on_string(void *parser, const u8 *text, size_t len)
{
	return add(parser, BW_NODE_STRING, text, len);
}

static int on_object(void *parser)
{
	return add(parser, BW_NODE_OBJECT, "", 0);
}

static int on_array(void *parser)
{
	return add(parser, BW_NODE_ARRAY, "", 0);
}

static int on_key(void *context, const u8 *text, size_t len)
{
	struct parser *parser = context;

	return bw_document_key(&parser->document, (struct bw_span){ (const char *)text, len });
}

static int on_end(void *context)
{
	struct parser *parser = context;

	bw_document_close(&parser->document);
	return true;
}

static bool start(struct parser *parser, struct bw_reader *reader)
{
	static const yajl_callbacks callbacks = {
		.yajl_null = on_null, .yajl_boolean = on_boolean, .yajl_number = on_number,
		.yajl_string = on_string, .yajl_start_map = on_object, .yajl_map_key = on_key,
		.yajl_end_map = on_end, .yajl_start_array = on_array, .yajl_end_array = on_end,
	};

	*parser = (struct parser){ .document.reader = reader };
	parser->yajl = yajl_alloc(&callbacks, NULL, parser);
	if (!parser->yajl) {
		reader->failed = bw_error("out of memory");
		return false;
	}
	/* A description in another encoding does no harm, and entries are checked later. */
	yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
	return true;
}

static void finish(struct parser *parser)
{
	yajl_free(parser->yajl);
	bw_document_release(&parser->document);
}

enum bw_parse_error bw_json_read_line(struct bw_reader *reader, struct bw_span line)
{
	enum bw_parse_error reason = BW_BAD_SYNTAX;
	struct parser parser;

	if (!bw_span_opens(line, "{[") || !start(&parser, reader))
		return reason;
	if (!yajl_parse(parser.yajl, bw_span_bytes(line), line.len) && !yajl_complete_parse(parser.yajl))
		reason = bw_document_read(&parser.document, true) ? BW_OK : BW_BAD_RECORD;
	finish(&parser);
	return reason;
}

static void refuse_syntax(struct parser *parser, const char *advice)
{
	struct bw_reader *reader = parser->document.reader;
	u8 *error = reader->failed ? NULL : yajl_get_error(parser->yajl, 0, NULL, 0);
	struct bw_span text = bw_span_trim(bw_string_span(error ? (char *)error : ""));

	bw_span_chop(&text, ".");
	bw_refuse(reader, "this is not valid JSON (%.*s); %s%s", (int)text.len, text.text, advice,
		  bw_scan_would_help(reader->member->head) ?
		  ", or take every address with --format scan" : "");
	if (error)
		yajl_free_error(parser->yajl, error);
}

/* Line by line, to know each value's line. Lines that are comments are left out. */
static void parse_chunk(struct parser *parser, struct bw_span chunk)
{
	struct bw_reader *reader = parser->document.reader;

	while (chunk.len && !reader->failed) {
		const char *end = memchr(chunk.text, reader->member->newline, chunk.len);
		struct bw_span piece = bw_span_first(chunk, end ? (size_t)(end + 1 - chunk.text) : chunk.len);

		chunk = bw_span_from(chunk, piece.len);
		parser->document_bytes += piece.len;
		if (!parser->in_line) {
			piece = bw_span_from(piece, bw_span_within(piece, " \t"));
			bw_span_eat(&piece, "\xef\xbb\xbf");
			parser->in_comment = bw_span_opens(piece, "#/;");
			parser->in_line = piece.len;
		}
		if (!parser->in_comment) {
			parser->token_bytes += piece.len;
			if (yajl_parse(parser->yajl, bw_span_bytes(piece), piece.len))
				refuse_syntax(parser, "correct it");
		}
		if (end) {
			reader->number++;
			parser->in_line = false;
			parser->token_bytes = 0;
		}
	}
	if (parser->token_bytes > STRING_MAX)
		bw_refuse(reader, "a string is longer than %d MiB, which is the limit; remove it",
			  STRING_MAX >> 20);
	bw_document_check_size(&parser->document, parser->document_bytes);
}

int bw_json_read_stream(struct bw_reader *reader)
{
	struct parser parser;
	ssize_t len;
	char *chunk;

	if (bw_is_json_lines(reader->member))
		return bw_read_blocks(reader, 1);
	if (!start(&parser, reader))
		return -1;
	yajl_config(parser.yajl, yajl_allow_multiple_values, 1);
	chunk = malloc(CHUNK_SIZE);
	reader->failed = !chunk && bw_error("out of memory");
	reader->number = 1;
	while (!reader->failed && (len = bw_infile_read(reader->member->stream, chunk, CHUNK_SIZE))) {
		reader->failed = len < 0;
		parse_chunk(&parser, (struct bw_span){ chunk, max_t(ssize_t, len, 0) });
	}
	if (!reader->failed && (parser.document.nr_nodes || parser.token_bytes) &&
	    (yajl_complete_parse(parser.yajl) || parser.document.depth))
		refuse_syntax(&parser, "the file may be truncated, so fetch it again");
	if (!reader->failed)
		read_document(&parser, parser.documents);
	if (!parser.found)
		bw_document_refuse_empty(reader);
	free(chunk);
	finish(&parser);
	return reader->failed ? -1 : 0;
}
