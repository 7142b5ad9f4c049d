// SPDX-License-Identifier: GPL-2.0-only
/* YAML, with libyaml for the syntax. Aliases are never expanded, so a small file stays small. */
#include <yaml.h>

#include "entry/scan.h"
#include "read/formats/document/comments.h"
#include "stream/infile.h"
#include "util/util.h"

struct parser {
	struct bw_document document;
	struct bw_comments comments;
	u64 document_bytes;
	bool has_key;			/* the next node is a key's value */
	bool found;
};

static int supply(void *context, u8 *buffer, size_t size, size_t *len)
{
	struct parser *parser = context;
	struct bw_reader *reader = parser->document.reader;
	ssize_t got = bw_infile_read(reader->member->stream, buffer, size);

	if (got >= 0 && bw_comments_scan(&parser->comments, (struct bw_span){ (char *)buffer, got },
					 reader->member->newline))
		got = -1;
	reader->failed |= got < 0;
	*len = max_t(ssize_t, got, 0);
	parser->document_bytes += *len;
	return got >= 0 && bw_document_check_size(&parser->document, parser->document_bytes);
}

static void add(struct parser *parser, enum bw_node_type type, struct bw_span text)
{
	struct bw_document *document = &parser->document;

	if (document->depth && !parser->has_key &&
	    document->nodes[document->open[document->depth - 1]].type == BW_NODE_OBJECT) {
		if (type >= BW_NODE_ALIAS)
			bw_refuse(document->reader, "a key is not plain text; correct it");
		parser->has_key = bw_document_key(document, text);
		return;
	}
	parser->has_key = false;
	if (bw_document_add(document, type, text))
		bw_comments_apply(&parser->comments, document);
}

/* A block of lines, "ips: |", is read as an array of them. */
static void add_lines(struct parser *parser, struct bw_span text)
{
	struct bw_reader *reader = parser->document.reader;

	add(parser, BW_NODE_ARRAY, bw_string_span(""));
	while (text.len && !reader->failed) {
		reader->number++;
		add(parser, BW_NODE_STRING, bw_span_cut(&text, '\n'));
	}
	if (!reader->failed)
		bw_document_close(&parser->document);
	bw_comments_end_list(reader);
}

static void add_scalar(struct parser *parser, const yaml_event_t *event)
{
	struct bw_span text = { (char *)event->data.scalar.value, event->data.scalar.length };
	bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	u64 number;

	if (event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE && parser->has_key)
		add_lines(parser, text);
	else if (is_plain && bw_span_among(text, "~ null"))
		add(parser, BW_NODE_LITERAL, bw_string_span(""));
	else if (is_plain && (bw_span_number(text, &number) || bw_span_among(text, "true false")))
		add(parser, BW_NODE_LITERAL, text);
	else if (!text.len && parser->has_key)
		add_lines(parser, text);
	else
		add(parser, BW_NODE_STRING, text);
}

static void take_event(struct parser *parser, const yaml_event_t *event)
{
	parser->document.reader->number = event->start_mark.line + 1;
	switch (event->type) {
	case YAML_SCALAR_EVENT:
		add_scalar(parser, event);
		break;
	case YAML_ALIAS_EVENT:
		add(parser, BW_NODE_ALIAS, bw_string_span((char *)event->data.alias.anchor));
		break;
	case YAML_SEQUENCE_START_EVENT:
		add(parser, BW_NODE_ARRAY, bw_string_span(""));
		break;
	case YAML_MAPPING_START_EVENT:
		add(parser, BW_NODE_OBJECT, bw_string_span(""));
		break;
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		bw_document_close(&parser->document);
		bw_comments_end_list(parser->document.reader);
		break;
	case YAML_DOCUMENT_START_EVENT:
		parser->document_bytes = 0;
		break;
	case YAML_DOCUMENT_END_EVENT:
		parser->found |= bw_document_read(&parser->document, false);
		break;
	default:
		break;
	}
}

int bw_yaml_read_stream(struct bw_reader *reader)
{
	struct parser parser = { .document.reader = reader };
	yaml_parser_t yaml;
	yaml_event_t event;
	bool ended = false;

	if (!yaml_parser_initialize(&yaml))
		return bw_error("out of memory");
	yaml_parser_set_input(&yaml, supply, &parser);
	while (!ended && !reader->failed) {
		if (!yaml_parser_parse(&yaml, &event)) {
			reader->number = max(yaml.problem_mark.line, yaml.context_mark.line) + 1;
			bw_refuse(reader, "this is not valid YAML (%s); correct it, or name another --format%s",
				  yaml.problem ?: "out of memory",
				  bw_scan_would_help(reader->member->head) ? ", such as --format scan" : "");
			break;
		}
		ended = event.type == YAML_STREAM_END_EVENT;
		take_event(&parser, &event);
		yaml_event_delete(&event);
	}
	if (!parser.found && parser.document.nodes)
		bw_document_refuse_empty(reader);
	yaml_parser_delete(&yaml);
	bw_spool_release(&parser.comments.queue);
	bw_document_release(&parser.document);
	return reader->failed ? -1 : 0;
}
