/* SPDX-License-Identifier: GPL-2.0-only */
/* A JSON or YAML document as a tree, which json.c and yaml.c build and walk.c reads. */
#ifndef BLOOMWALL_READ_FORMATS_DOCUMENT_DOCUMENT_H
#define BLOOMWALL_READ_FORMATS_DOCUMENT_DOCUMENT_H

#include "read/parser/reader.h"

#define BW_DOCUMENT_DEPTH_MAX 64
#define BW_DOCUMENT_SIZE_MAX (256 << 20)

enum bw_node_type {
	BW_NODE_STRING,
	BW_NODE_LITERAL,		/* a number, true or false; empty for null */
	BW_NODE_ALIAS,			/* YAML's "*name" */
	BW_NODE_ARRAY,
	BW_NODE_OBJECT,
};

/* The nodes are in one array, each followed by all those that it contains. */
struct bw_node {
	u32 size;			/* in nodes, with itself */
	u32 line;			/* counted from the document's first */
	u32 text;			/* where its key is, which its value follows */
	u32 key_len, len;
	u8 type;
	u8 comment_intent;		/* what YAML's comments say of it: an enum bw_intent */
	bool barren;			/* a record in which no entry was found */
};

struct bw_document {
	struct bw_reader *reader;
	struct bw_node *nodes;
	char *text;
	size_t nr_nodes, nodes_room, text_len, text_room;
	u64 first_line;
	u32 key_len;			/* of a key whose value is still to come */
	unsigned int depth;
	u32 open[BW_DOCUMENT_DEPTH_MAX];
};

/* These take the line from reader->number, and return false after refusing the file. */
bool bw_document_key(struct bw_document *document, struct bw_span key);
bool bw_document_add(struct bw_document *document, enum bw_node_type type, struct bw_span value);

/* Ends the innermost array or object. */
void bw_document_close(struct bw_document *document);

/* Returns false after refusing a document that has taken this many bytes of text. */
bool bw_document_check_size(struct bw_document *document, u64 bytes);

/*
 * Emits the entries, accounts for the skipped ones, and empties the document. is_record says that
 * it is one of several. Returns false if it has values, but none that could be an entry.
 */
bool bw_document_read(struct bw_document *document, bool is_record);

/* The error for a text in whose documents no entries were found. */
void bw_document_refuse_empty(struct bw_reader *reader);

void bw_document_release(struct bw_document *document);

/* Whether the text has one JSON object on each line. */
bool bw_is_json_lines(const struct bw_member *member);

/* The functions of the two formats that need a parser. */
enum bw_parse_error bw_json_read_line(struct bw_reader *reader, struct bw_span line);
int bw_json_read_stream(struct bw_reader *reader);
int bw_yaml_read_stream(struct bw_reader *reader);

#define bw_for_each_child(child, parent) \
	for (struct bw_node *child = (parent) + 1; child < (parent) + (parent)->size; child += child->size)

static inline struct bw_span bw_node_key(const struct bw_document *document,
					 const struct bw_node *node)
{
	return (struct bw_span){ document->text + node->text, node->key_len };
}

static inline struct bw_span bw_node_value(const struct bw_document *document,
					   const struct bw_node *node)
{
	return (struct bw_span){ document->text + node->text + node->key_len, node->len };
}

#endif
