// SPDX-License-Identifier: GPL-2.0-only
/* The registries' statistics: registry|country|type|start|count or length|date|status|holder */
#include "read/formats/table/value.h"
#include "read/parser/where.h"

enum { REGISTRY, COUNTRY, TYPE, START, VALUE, DATE, STATUS, HOLDER, FIELDS };

static unsigned int split(struct bw_span line, struct bw_span fields[FIELDS])
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < FIELDS; i++) {
		count += !!line.len;
		fields[i] = bw_span_trim(bw_span_cut(&line, '|'));
	}
	return count;
}

/* The first line gives the version, and the next ones count the records. */
static bool is_heading(const struct bw_span fields[FIELDS], unsigned int count)
{
	u64 number;

	return bw_span_is(fields[DATE], "summary") ||
	       (count >= 6 && bw_span_opens(fields[0], "12") && fields[0].len <= 3 &&
		bw_span_number(fields[2], &number) && bw_span_number(fields[3], &number));
}

static bool delegated_recognise(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span fields[FIELDS];
	u64 number;

	(void)reader;
	if (!bw_span_has(line, '|') || split(line, fields) < 6)
		return false;
	return bw_span_among(fields[TYPE], "asn ipv4 ipv6") && fields[COUNTRY].len <= 2 &&
	       bw_span_number(fields[VALUE], &number);
}

static u32 test_fields(struct bw_reader *reader, const struct bw_span fields[FIELDS])
{
	static const char *const keys[FIELDS] = {
		"registry", "country", "type", "start", "value", "date", "status", "holder"
	};
	u32 met = bw_where_test(reader, "cc", fields[COUNTRY]);

	for (unsigned int i = 0; i < FIELDS; i++)
		met |= bw_where_test(reader, keys[i], fields[i]) |
		       bw_where_value(reader, bw_where_column(reader, i), fields[i]);
	return met;
}

/* IPv4 records have a count of addresses, which need not be a power of two. */
static enum bw_parse_error parse_record(const struct bw_span fields[FIELDS],
					struct bw_parsed *parsed)
{
	struct bw_entry *entry = &parsed->entry;
	bool is_ipv4 = bw_span_is(fields[TYPE], "ipv4");
	u64 count;

	if (!bw_parse_address(fields[START], entry) || is_ipv4 != (entry->kind == BW_IPV4))
		return BW_BAD_ADDRESS;
	if (!bw_span_number(fields[VALUE], &count) || !count)
		return BW_BAD_PREFIX;
	if (!is_ipv4)
		return bw_parse_pair(fields[START], fields[VALUE], BW_ROLE_MASK, parsed);
	if (count - 1 > U32_MAX - entry->v4.first)
		return BW_BAD_RANGE;
	entry->v4.last = entry->v4.first + (count - 1);
	return BW_OK;
}

static enum bw_parse_error delegated_read(struct bw_reader *reader, struct bw_span line)
{
	struct bw_span fields[FIELDS];
	unsigned int count = split(line, fields);

	if (is_heading(fields, count))
		return BW_OK;
	if (bw_span_is(fields[TYPE], "asn"))
		return BW_NO_ADDRESSES;
	if (count < 6 || !bw_span_among(fields[TYPE], "ipv4 ipv6"))
		return BW_UNKNOWN_RULE;
	if (reader->member->options->nr_where && !bw_where_keep(reader, test_fields(reader, fields)))
		return BW_OK;
	if (bw_span_among(fields[STATUS], "available reserved") &&
	    !bw_where_key(reader, bw_string_span("status")) && !bw_where_column(reader, STATUS))
		return BW_NO_ADDRESSES;
	return parse_record(fields, &reader->parsed) ?: bw_emit(reader);
}

const struct bw_format bw_delegated_format = {
	.name = "delegated",
	.aliases = "rir",
	.comments = "#",
	.mixes = true,
	.recognise = delegated_recognise,
	.read = delegated_read,
};
