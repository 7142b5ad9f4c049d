// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/key.h"
#include "core/util/record.h"
#include "fileformat/compiled.h"
#include "read/compiled.h"

static u64 *counter_for(struct bw_summary *summary, const struct bw_entry *entry)
{
	if (entry->exception)
		return &summary->exceptions;
	if (entry->kind == BW_KEY)
		return bw_key_is_url(entry->key) ? &summary->urls : &summary->names;
	return entry->kind == BW_IPV4 ? &summary->ipv4 : &summary->ipv6;
}

int bw_compiled_take(const char *name, unsigned int section, const u8 *records, size_t len,
		     const struct bw_sink *sink, struct bw_summary *summary)
{
	struct bw_entry entry;

	if (section >= BLOOMWALL_SECTION_FILTER)
		return bw_error("%s is approximate: its entries cannot be listed or joined with others; use the files that it was compiled from",
				name);
	for (size_t at = 0; at < len; ) {
		at += bw_record_read(section, records + at, len - at, &entry);
		++*counter_for(summary, &entry);
		if (sink->take(sink->context, &entry))
			return -1;
	}
	return 0;
}

struct taker {
	const char *name;
	const struct bw_sink *sink;
	struct bw_summary *summary;
};

static int take(void *context, unsigned int section, const void *records, size_t len)
{
	struct taker *taker = context;

	return bw_compiled_take(taker->name, section, records, len, taker->sink, taker->summary);
}

int bw_compiled_entries(struct bw_infile *stream, const struct bw_sink *sink,
			struct bw_summary *summary)
{
	return bw_compiled_read(stream, take,
				&(struct taker){ bw_infile_name(stream), sink, summary });
}
