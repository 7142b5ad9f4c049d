// SPDX-License-Identifier: GPL-2.0-only
#include "entry/scan.h"
#include "read/formats/document/document.h"
#include "util/memory.h"
#include "util/util.h"

/* The most that a tree grows by at once, so that it cannot overshoot the bound by much. */
#define STEP_MAX (8 << 20)

/* Returns the array with room for the bytes needed, or NULL. */
static void *grow(struct bw_document *document, void *array, size_t *room, size_t needed)
{
	size_t size = needed + min_t(size_t, needed + 1024, STEP_MAX);

	if (array && needed <= *room)
		return array;
	if (size > 1 << 20 && bw_memory_room() < (s64)(size - *room)) {
		bw_refuse(document->reader, "the document does not fit in %s of memory; give a larger --memory, or split it into JSON lines",
			  bw_size_text(bw_memory_bound()).text);
		return NULL;
	}
	array = realloc(array, size);
	if (array)
		*room = size;
	else
		bw_refuse(document->reader, "out of memory");
	return array;
}

static bool append(struct bw_document *document, struct bw_span text)
{
	char *all = grow(document, document->text, &document->text_room, document->text_len + text.len);

	if (!all)
		return false;
	document->text = all;
	if (text.len)
		memcpy(all + document->text_len, text.text, text.len);
	document->text_len += text.len;
	return true;
}

bool bw_document_key(struct bw_document *document, struct bw_span key)
{
	key = bw_span_trim(key);
	document->key_len = key.len;
	return append(document, key);
}

bool bw_document_add(struct bw_document *document, enum bw_node_type type, struct bw_span value)
{
	struct bw_node *nodes = grow(document, document->nodes, &document->nodes_room,
				     (document->nr_nodes + 1) * sizeof(*nodes));

	if (!nodes)
		return false;
	document->nodes = nodes;
	if (!document->nr_nodes)
		document->first_line = document->reader->number;
	if (type >= BW_NODE_ARRAY && document->depth == BW_DOCUMENT_DEPTH_MAX) {
		bw_refuse(document->reader, "the document is nested more than %d deep, which is the limit; --format scan takes only its addresses",
			  BW_DOCUMENT_DEPTH_MAX);
		return false;
	}
	if (type >= BW_NODE_ARRAY)
		document->open[document->depth++] = document->nr_nodes;
	value = bw_span_trim(value);
	nodes[document->nr_nodes++] = (struct bw_node){
		.size = 1,
		.line = document->reader->number - document->first_line,
		.text = document->text_len - document->key_len,
		.key_len = document->key_len,
		.len = value.len,
		.type = type,
	};
	document->key_len = 0;
	return append(document, value);
}

void bw_document_close(struct bw_document *document)
{
	u32 index = document->open[--document->depth];

	document->nodes[index].size = document->nr_nodes - index;
}

bool bw_document_check_size(struct bw_document *document, u64 bytes)
{
	if (bytes > BW_DOCUMENT_SIZE_MAX)
		bw_refuse(document->reader, "the document is larger than %d MiB, which is the limit; split it into JSON lines, or take its addresses with --format scan",
			  BW_DOCUMENT_SIZE_MAX >> 20);
	return bytes <= BW_DOCUMENT_SIZE_MAX;
}

void bw_document_refuse_empty(struct bw_reader *reader)
{
	const struct bw_member *member = reader->member;
	const char *scan = bw_scan_would_help(member->head) ?
			   ", or take every address with --format scan" : "";

	if (reader->failed)
		return;
	if (member->options->column)
		reader->failed = bw_error("%s: no key \"%s\" holds entries; give --column another key%s",
					  member->name, member->options->column, scan);
	else
		reader->failed = bw_error("%s: no addresses, names or URLs were found in this document; if it is a list, name their key with --column%s",
					  member->name, scan);
}

void bw_document_release(struct bw_document *document)
{
	free(document->nodes);
	free(document->text);
}
