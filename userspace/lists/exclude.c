// SPDX-License-Identifier: GPL-2.0-only
#include "core/util/record.h"
#include "entry/range.h"
#include "entry/records.h"
#include "lists/exclude.h"
#include "util/util.h"

static void add_hole(struct bw_cut *cut, const struct bw_entry *entry, const char *role)
{
	struct bw_holes *holes = &cut->families[entry->kind];
	struct bw_hole *place = &holes->items[holes->count++], hole = { bw_span_of(entry), role, false };

	for (; place > holes->items && bw_ip6_less(hole.range.first, place[-1].range.first); place--)
		*place = place[-1];
	*place = hole;
}

void bw_cut_init(struct bw_cut *cut, const struct bw_lifelines *lifelines, bw_records_fn *each,
		 void *context)
{
	*cut = (struct bw_cut){ .each = each, .context = context };
	for (size_t i = 0; i < BW_LOCAL4_COUNT; i++)
		add_hole(cut, &(struct bw_entry){ .kind = BW_IPV4, .v4 = bw_local4[i] }, NULL);
	for (size_t i = 0; i < BW_LOCAL6_COUNT; i++)
		add_hole(cut, &(struct bw_entry){ .kind = BW_IPV6, .v6 = bw_local6[i] }, NULL);
	for (size_t i = 0; i < lifelines->count; i++)
		add_hole(cut, &lifelines->items[i].address, lifelines->items[i].role);
	for (; cut->name_count < lifelines->name_count; cut->name_count++)
		cut->names[cut->name_count].name = lifelines->names[cut->name_count];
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

static int pass_piece(struct bw_cut *cut, enum bw_kind kind, struct bw_ip6 first,
		      struct bw_ip6 last)
{
	struct bw_entry entry = { .kind = kind };
	u8 record[sizeof(struct bw_range6)];

	bw_span_put(&entry, first, last);
	return cut->each(cut->context, bw_section_of(&entry), record,
			 bw_record_write(&entry, record));
}

static int pass_around_holes(struct bw_cut *cut, enum bw_kind kind, struct bw_range6 rest)
{
	struct bw_hole *hole;

	cut->ranges_cut++;
	while ((hole = first_hole(&cut->families[kind], &rest))) {
		hole->met = true;
		if (bw_ip6_less(rest.first, hole->range.first) &&
		    pass_piece(cut, kind, rest.first, bw_ip6_previous(hole->range.first)))
			return -1;
		if (!bw_ip6_less(hole->range.last, rest.last))
			return 0;
		rest.first = bw_ip6_next(hole->range.last);
	}
	return pass_piece(cut, kind, rest.first, rest.last);
}

static int cut_ranges(struct bw_cut *cut, unsigned int section, const u8 *records, size_t len)
{
	const u8 *end = records + len, *untouched = records;

	for (int size; records < end; records += size) {
		struct bw_range6 range;
		struct bw_entry entry;

		size = bw_entry_of_record(section, records, end - records, &entry);
		if (size < 0)
			return -1;
		range = bw_span_of(&entry);
		if (!first_hole(&cut->families[entry.kind], &range))
			continue;
		if (cut->each(cut->context, section, untouched, records - untouched) ||
		    pass_around_holes(cut, entry.kind, range))
			return -1;
		untouched = records + size;
	}
	return cut->each(cut->context, section, untouched, end - untouched);
}

/* Nothing can be taken out of a compiled filter, but its header can keep it from being asked. */
static int cut_filter(struct bw_cut *cut, struct bloomwall_filter filter)
{
	if (le16toh(filter.flags) & BLOOMWALL_FILTER_LOCAL_IPV6)
		cut->filter_cut = true;
	filter.flags &= ~htole16(BLOOMWALL_FILTER_LOCAL_IPV6);
	return cut->each(cut->context, BLOOMWALL_SECTION_FILTER, &filter, sizeof(filter));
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
	struct bw_cut *cut = context;

	cut->has_keys = true;
	for (unsigned int i = 0; i < cut->name_count; i++)
		cut->names[i].listed |= covers(entry->key, &cut->names[i]);
	return 0;
}

static int pass_exception(struct bw_cut *cut, struct bw_key key)
{
	struct bw_entry entry = { .kind = BW_KEY, .exception = true, .key = key };
	u8 record[BW_RECORD_MAX];

	return cut->each(cut->context, BLOOMWALL_SECTION_EXCEPT_KEYS, record,
			 bw_record_write(&entry, record));
}

/* Passes on the exceptions for resolvers that sort before a key, or all if that is NULL. */
static int pass_names_before(struct bw_cut *cut, const struct bw_key *key, bool approximate)
{
	for (; cut->next_name < cut->name_count; cut->next_name++) {
		struct bw_name_hole *hole = &cut->names[cut->next_name];

		if (key && bw_key_compare(key_of(hole), *key) > 0)
			break;
		if ((hole->listed || approximate) && !hole->excepted &&
		    pass_exception(cut, key_of(hole)))
			return -1;
	}
	return 0;
}

static int merge_exception(void *context, const struct bw_entry *entry)
{
	struct bw_cut *cut = context;

	for (unsigned int i = cut->next_name; i < cut->name_count; i++)
		cut->names[i].excepted |= covers(entry->key, &cut->names[i]);
	/* Without keys, a filter may follow, and nothing tells which names are in that. */
	return pass_names_before(cut, &entry->key, !cut->has_keys) ?:
	       pass_exception(cut, entry->key);
}

int bw_cut_finish(struct bw_cut *cut)
{
	return pass_names_before(cut, NULL, false);
}

int bw_cut_take(void *context, unsigned int section, const void *records, size_t len)
{
	struct bw_cut *cut = context;
	struct bloomwall_filter filter;

	if (section == BLOOMWALL_SECTION_IPV4 || section == BLOOMWALL_SECTION_IPV6)
		return cut_ranges(cut, section, records, len);
	if (cut->name_count && section == BLOOMWALL_SECTION_KEYS &&
	    bw_each_record(section, records, len, note_listed_names, cut))
		return -1;
	if (cut->name_count && section == BLOOMWALL_SECTION_EXCEPT_KEYS)
		return bw_each_record(section, records, len, merge_exception, cut);
	if (section == BLOOMWALL_SECTION_FILTER && pass_names_before(cut, NULL, true))
		return -1;
	if (section != BLOOMWALL_SECTION_FILTER || len != sizeof(filter))
		return cut->each(cut->context, section, records, len);
	memcpy(&filter, records, len);
	return cut_filter(cut, filter);
}

bool bw_cut_keeps6(void *cut, struct bw_ip6 address)
{
	const struct bw_holes *holes = &((struct bw_cut *)cut)->families[BW_IPV6];

	for (const struct bw_hole *hole = holes->items; hole < holes->items + holes->count; hole++) {
		if (!bw_ip6_less(hole->range.last, address))
			return bw_ip6_less(address, hole->range.first);
	}
	return true;
}

void bw_cut_report(const struct bw_cut *cut, const char *list)
{
	char text[1024] = "", range[BW_TEXT_MAX];
	size_t len = 0;

	for (enum bw_kind kind = BW_IPV4; kind <= BW_IPV6; kind++) {
		for (unsigned int i = 0; i < cut->families[kind].count; i++) {
			const struct bw_hole *hole = &cut->families[kind].items[i];
			struct bw_entry entry = { .kind = kind };

			if (!hole->met || len >= sizeof(text))
				continue;
			bw_span_put(&entry, hole->range.first, hole->range.last);
			bw_format_entry(&entry, range);
			len += snprintf(text + len, sizeof(text) - len, "%s%s%s%s", len ? ", " : "",
					hole->role ?: "", hole->role ? " " : "", range);
		}
	}
	if (len)
		bw_notice("%s: cut out local addresses (%s); --include-local keeps them", list,
			  text);
	for (unsigned int i = 0; i < cut->name_count; i++) {
		if (!cut->names[i].listed || cut->names[i].excepted)
			continue;
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = key_of(&cut->names[i]) },
				range);
		bw_notice("%s: added an exception for %s, the name of this machine's resolver; --include-local blocks it",
			  list, range);
	}
	if (cut->filter_cut)
		bw_notice("%s: cut out the local IPv6 addresses in its filter; --include-local keeps them",
			  list);
}
