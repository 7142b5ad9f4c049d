// SPDX-License-Identifier: GPL-2.0-only
#include "read/parser/journal.h"

/* The key or range follows, and then any line's number and text. */
struct header {
	u16 entry_len;
	u8 line_len;
	u8 kind, exception, type, detail;
};

#define RECORD_MAX (sizeof(struct header) + BLOOMWALL_MAX_KEY + sizeof(u64) + BW_JOURNAL_LINE_MAX)

static size_t record_len(const struct header *header)
{
	return sizeof(*header) + header->entry_len +
	       (header->line_len ? sizeof(u64) + header->line_len : 0);
}

int bw_journal_add(struct bw_spool *journal, const struct bw_journal_item *item)
{
	const struct bw_entry *entry = &item->entry;
	struct header header = {
		.entry_len = entry->kind == BW_KEY ? entry->key.len :
			     entry->kind == BW_IPV4 ? sizeof(entry->v4) : sizeof(entry->v6),
		.line_len = min_t(size_t, item->line.len, BW_JOURNAL_LINE_MAX),
		.kind = entry->kind,
		.exception = entry->exception,
		.type = item->type,
		.detail = item->detail,
	};
	u8 *to = bw_spool_end(journal, record_len(&header));

	if (!to)
		return -1;
	journal->size += record_len(&header);
	to = mempcpy(to, &header, sizeof(header));
	to = mempcpy(to, entry->kind == BW_KEY ? (const void *)entry->key.bytes : &entry->v6,
		     header.entry_len);
	if (header.line_len)
		memcpy(mempcpy(to, &item->number, sizeof(u64)), item->line.text, header.line_len);
	return 0;
}

/* Returns the record's length, or 0 if it does not lie whole in the text. */
static size_t unpack(struct bw_span text, struct bw_journal_item *item)
{
	struct header header;

	if (text.len < sizeof(header))
		return 0;
	memcpy(&header, text.text, sizeof(header));
	if (text.len < record_len(&header))
		return 0;
	*item = (struct bw_journal_item){
		.entry = { .kind = header.kind, .exception = header.exception },
		.type = header.type,
		.detail = header.detail,
	};
	text = bw_span_from(text, sizeof(header));
	if (header.kind == BW_KEY)
		item->entry.key = (struct bw_key){ bw_span_bytes(text), header.entry_len };
	else
		memcpy(&item->entry.v6, text.text, header.entry_len);
	if (header.line_len) {
		text = bw_span_from(text, header.entry_len);
		memcpy(&item->number, text.text, sizeof(u64));
		item->line = (struct bw_span){ text.text + sizeof(u64), header.line_len };
	}
	return record_len(&header);
}

int bw_journal_walk(const struct bw_spool *journal,
		    int (*visit)(void *context, const struct bw_journal_item *item), void *context)
{
	struct bw_journal_item item;
	char part[8 * RECORD_MAX];

	for (u64 at = 0; at < journal->size;) {
		struct bw_span rest = { part, min_t(u64, sizeof(part), journal->size - at) };

		if (bw_spool_read(journal, at, part, rest.len))
			return -1;
		for (size_t len = unpack(rest, &item); len; len = unpack(rest, &item)) {
			if (visit(context, &item))
				return -1;
			rest = bw_span_from(rest, len);
			at += len;
		}
	}
	return 0;
}
