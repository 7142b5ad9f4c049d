// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/record.h"
#include "entry/range.h"
#include "entry/records.h"
#include "lists/exclude.h"
#include "lists/settings.h"
#include "util/util.h"

static void add_hole(struct bw_exclude *exclude, const struct bw_entry *entry, const char *role)
{
	struct bw_holes *holes = &exclude->families[entry->kind];
	struct bw_hole *place = &holes->items[holes->count++], hole = { bw_range_of(entry), role, false };

	for (; place > holes->items && bw_ip6_less(hole.range.first, place[-1].range.first); place--)
		*place = place[-1];
	*place = hole;
}

void bw_exclude_init(struct bw_exclude *exclude, const struct bw_upstreams *upstreams,
		     bw_records_fn *each,
		     void *context)
{
	*exclude = (struct bw_exclude){ .each = each, .context = context };
	for (size_t i = 0; i < BW_LOCAL4_COUNT; i++)
		add_hole(exclude, &(struct bw_entry){ .kind = BW_IPV4, .v4 = bw_local4[i] }, NULL);
	for (size_t i = 0; i < BW_LOCAL6_COUNT; i++)
		add_hole(exclude, &(struct bw_entry){ .kind = BW_IPV6, .v6 = bw_local6[i] }, NULL);
	for (size_t i = 0; i < upstreams->count; i++)
		add_hole(exclude, &upstreams->items[i].address, upstreams->items[i].role);
	for (; exclude->name_count < upstreams->name_count; exclude->name_count++)
		exclude->names[exclude->name_count].name = upstreams->names[exclude->name_count];
}

/* The first hole that a range meets, or NULL. Ranges are asked about in ascending order. */
static struct bw_hole *first_hole(struct bw_holes *holes, const struct bw_range6 *range)
{
	for (; holes->next < holes->count; holes->next++) {
		struct bw_hole *hole = &holes->items[holes->next];

		if (!bw_ip6_less(hole->range.last, range->first))
			return bw_ip6_less(range->last, hole->range.first) ? NULL : hole;
	}
	return NULL;
}

static int pass_piece(struct bw_exclude *exclude, enum bw_kind kind, struct bw_ip6 first,
		      struct bw_ip6 last)
{
	struct bw_entry entry = { .kind = kind };
	u8 record[sizeof(struct bw_range6)];

	bw_range_put(&entry, first, last);
	return exclude->each(exclude->context, bw_section_of(&entry), record,
			     bw_record_write(&entry, record));
}

static int pass_around_holes(struct bw_exclude *exclude, enum bw_kind kind, struct bw_range6 rest)
{
	struct bw_hole *hole;

	exclude->ranges_excluded++;
	while ((hole = first_hole(&exclude->families[kind], &rest))) {
		hole->met = true;
		if (bw_ip6_less(rest.first, hole->range.first) &&
		    pass_piece(exclude, kind, rest.first, bw_ip6_previous(hole->range.first)))
			return -1;
		if (!bw_ip6_less(hole->range.last, rest.last))
			return 0;
		rest.first = bw_ip6_next(hole->range.last);
	}
	return pass_piece(exclude, kind, rest.first, rest.last);
}

static int exclude_from_ranges(struct bw_exclude *exclude, unsigned int section, const u8 *records,
			       size_t len)
{
	const u8 *end = records + len, *untouched = records;

	for (int size; records < end; records += size) {
		struct bw_range6 range;
		struct bw_entry entry;

		size = bw_entry_of_record(section, records, end - records, &entry);
		if (size < 0)
			return -1;
		range = bw_range_of(&entry);
		if (!first_hole(&exclude->families[entry.kind], &range))
			continue;
		if (exclude->each(exclude->context, section, untouched, records - untouched) ||
		    pass_around_holes(exclude, entry.kind, range))
			return -1;
		untouched = records + size;
	}
	return exclude->each(exclude->context, section, untouched, end - untouched);
}

/* Nothing can be taken out of a compiled filter, but its header can keep it from being asked. */
static int exclude_from_filter(struct bw_exclude *exclude, struct bloomwall_filter filter)
{
	if (le16toh(filter.flags) & BLOOMWALL_FILTER_LOCAL_IPV6)
		exclude->filter_changed = true;
	filter.flags &= ~htole16(BLOOMWALL_FILTER_LOCAL_IPV6);
	return exclude->each(exclude->context, BLOOMWALL_SECTION_FILTER, &filter, sizeof(filter));
}

static struct bw_key key_of(const struct bw_name_hole *hole)
{
	return (struct bw_key){ hole->name.key, hole->name.len };
}

/* Every key ends at a label or a marker, so it covers exactly the names that start with it. */
static bool covers(struct bw_key key, const struct bw_name_hole *hole)
{
	return key.len <= hole->name.len && !memcmp(key.bytes, hole->name.key, key.len);
}

static int note_listed_names(void *context, const struct bw_entry *entry)
{
	struct bw_exclude *exclude = context;

	exclude->has_keys = true;
	for (unsigned int i = 0; i < exclude->name_count; i++)
		exclude->names[i].listed |= covers(entry->key, &exclude->names[i]);
	return 0;
}

static int pass_exception(struct bw_exclude *exclude, struct bw_key key)
{
	struct bw_entry entry = { .kind = BW_KEY, .exception = true, .key = key };
	u8 record[BW_RECORD_MAX];

	return exclude->each(exclude->context, BLOOMWALL_SECTION_EXCEPT_KEYS, record,
			     bw_record_write(&entry, record));
}

/* Passes on the exceptions for resolvers that sort before a key, or all if that is NULL. */
static int pass_names_before(struct bw_exclude *exclude, const struct bw_key *key, bool approximate)
{
	for (; exclude->next_name < exclude->name_count; exclude->next_name++) {
		struct bw_name_hole *hole = &exclude->names[exclude->next_name];

		if (key && bw_key_compare(key_of(hole), *key) > 0)
			break;
		if ((hole->listed || approximate) && !hole->excepted &&
		    pass_exception(exclude, key_of(hole)))
			return -1;
	}
	return 0;
}

static int merge_exception(void *context, const struct bw_entry *entry)
{
	struct bw_exclude *exclude = context;

	for (unsigned int i = exclude->next_name; i < exclude->name_count; i++)
		exclude->names[i].excepted |= covers(entry->key, &exclude->names[i]);
	/* Without keys, a filter may follow, and nothing tells which names are in that. */
	return pass_names_before(exclude, &entry->key, !exclude->has_keys) ?:
	       pass_exception(exclude, entry->key);
}

int bw_exclude_finish(struct bw_exclude *exclude)
{
	return pass_names_before(exclude, NULL, false);
}

int bw_exclude_take(void *context, unsigned int section, const void *records, size_t len)
{
	struct bw_exclude *exclude = context;
	struct bloomwall_filter filter;

	if (section == BLOOMWALL_SECTION_IPV4 || section == BLOOMWALL_SECTION_IPV6)
		return exclude_from_ranges(exclude, section, records, len);
	if (exclude->name_count && section == BLOOMWALL_SECTION_KEYS &&
	    bw_each_record(section, records, len, note_listed_names, exclude))
		return -1;
	if (exclude->name_count && section == BLOOMWALL_SECTION_EXCEPT_KEYS)
		return bw_each_record(section, records, len, merge_exception, exclude);
	if (section == BLOOMWALL_SECTION_FILTER && pass_names_before(exclude, NULL, true))
		return -1;
	if (section != BLOOMWALL_SECTION_FILTER || len != sizeof(filter))
		return exclude->each(exclude->context, section, records, len);
	memcpy(&filter, records, len);
	return exclude_from_filter(exclude, filter);
}

bool bw_exclude_keeps6(void *exclude, struct bw_ip6 address)
{
	const struct bw_holes *holes = &((struct bw_exclude *)exclude)->families[BW_IPV6];

	for (const struct bw_hole *hole = holes->items; hole < holes->items + holes->count; hole++) {
		if (!bw_ip6_less(hole->range.last, address))
			return bw_ip6_less(address, hole->range.first);
	}
	return true;
}

void bw_exclude_report(const struct bw_exclude *exclude, const char *list)
{
	char text[1024] = "", range[BW_TEXT_MAX];
	size_t len = 0;

	for (enum bw_kind kind = BW_IPV4; kind <= BW_IPV6; kind++) {
		for (unsigned int i = 0; i < exclude->families[kind].count; i++) {
			const struct bw_hole *hole = &exclude->families[kind].items[i];
			struct bw_entry entry = { .kind = kind };

			if (!hole->met || len >= sizeof(text))
				continue;
			bw_range_put(&entry, hole->range.first, hole->range.last);
			bw_format_entry(&entry, range);
			len += snprintf(text + len, sizeof(text) - len, "%s%s%s%s", len ? ", " : "",
					hole->role ?: "", hole->role ? " " : "", range);
		}
	}
	if (len)
		bw_notice("%s: cut out local addresses (%s); --include-local keeps them", list,
			  text);
	for (unsigned int i = 0; i < exclude->name_count; i++) {
		if (!exclude->names[i].listed || exclude->names[i].excepted)
			continue;
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY,
				.key = key_of(&exclude->names[i]) },
				range);
		bw_notice("%s: added an exception for %s, the name of this machine's resolver; --include-local blocks it",
			  list, range);
	}
	if (exclude->filter_changed)
		bw_notice("%s: cut out the local IPv6 addresses in its filter; --include-local keeps them",
			  list);
}

void bw_upstreams_exempt(const struct bw_upstreams *upstreams, struct bw_list_settings *settings)
{
	settings->named |= BW_SET_EXEMPT;
	settings->exempt.count = 0;
	for (unsigned int i = 0; i < upstreams->count; i++)
		bw_prefixes_add(&settings->exempt, &upstreams->items[i].address);
}
