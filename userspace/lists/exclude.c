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
	struct bw_hole hole = { .range = bw_range_of(entry), .role = role };
	struct bw_hole *slot = &holes->items[holes->count++];

	for (; slot > holes->items && bw_ip6_less(hole.range.first, slot[-1].range.first); slot--)
		*slot = slot[-1];
	*slot = hole;
}

void bw_exclude_init(struct bw_exclude *exclude, const struct bw_upstreams *upstreams)
{
	for (size_t i = 0; i < BW_LOCAL4_COUNT; i++)
		add_hole(exclude, &(struct bw_entry){ .kind = BW_IPV4, .v4 = bw_local4[i] }, NULL);
	for (size_t i = 0; i < BW_LOCAL6_COUNT; i++)
		add_hole(exclude, &(struct bw_entry){ .kind = BW_IPV6, .v6 = bw_local6[i] }, NULL);
	for (size_t i = 0; i < upstreams->count; i++)
		add_hole(exclude, &upstreams->items[i].address, upstreams->items[i].role);
	for (; exclude->name_count < upstreams->name_count; exclude->name_count++)
		exclude->names[exclude->name_count].name = upstreams->names[exclude->name_count];
}

/* Returns the first hole that overlaps a range, or NULL. Ranges must come in ascending order. */
static struct bw_hole *first_hole(struct bw_holes *holes, const struct bw_range6 *range)
{
	for (; holes->next < holes->count; holes->next++) {
		struct bw_hole *hole = &holes->items[holes->next];

		if (!bw_ip6_less(hole->range.last, range->first))
			return bw_ip6_less(range->last, hole->range.first) ? NULL : hole;
	}
	return NULL;
}

static void put_entry(struct bw_exclude *exclude, const struct bw_entry *entry)
{
	exclude->out_len += bw_record_write(entry, exclude->out + exclude->out_len);
}

static void put_range(struct bw_exclude *exclude, enum bw_kind kind, struct bw_ip6 first,
		      struct bw_ip6 last)
{
	struct bw_entry entry = { .kind = kind };

	bw_range_put(&entry, first, last);
	put_entry(exclude, &entry);
}

/* Writes the parts of a range that are outside all holes. */
static void exclude_from_range(struct bw_exclude *exclude, const struct bw_entry *entry)
{
	struct bw_holes *holes = &exclude->families[entry->kind];
	struct bw_range6 rest = bw_range_of(entry);
	struct bw_hole *hole = first_hole(holes, &rest);

	exclude->ranges_excluded += !!hole;
	for (; hole; hole = first_hole(holes, &rest)) {
		hole->met = true;
		if (bw_ip6_less(rest.first, hole->range.first))
			put_range(exclude, entry->kind, rest.first, bw_ip6_previous(hole->range.first));
		if (!bw_ip6_less(hole->range.last, rest.last))
			return;
		rest.first = bw_ip6_next(hole->range.last);
	}
	put_range(exclude, entry->kind, rest.first, rest.last);
}

/* Nothing can be removed from a compiled filter, but its header can turn off local addresses. */
static void exclude_from_filter(struct bw_exclude *exclude, const u8 *header)
{
	struct bloomwall_filter filter;

	memcpy(&filter, header, sizeof(filter));
	if (le16toh(filter.flags) & BLOOMWALL_FILTER_LOCAL_IPV6)
		exclude->filter_changed = true;
	filter.flags &= ~htole16(BLOOMWALL_FILTER_LOCAL_IPV6);
	memcpy(exclude->out, &filter, sizeof(filter));
	exclude->out_len = sizeof(filter);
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

static void note_listed_names(struct bw_exclude *exclude, struct bw_key key)
{
	exclude->has_keys = true;
	for (unsigned int i = 0; i < exclude->name_count; i++)
		exclude->names[i].listed |= covers(key, &exclude->names[i]);
}

/* Writes the exceptions for the resolvers that sort before a key, or for all if it is NULL. */
static void put_names_before(struct bw_exclude *exclude, const struct bw_key *key, bool approximate)
{
	for (; exclude->next_name < exclude->name_count; exclude->next_name++) {
		struct bw_name_hole *hole = &exclude->names[exclude->next_name];
		struct bw_entry entry = { .kind = BW_KEY, .exception = true, .key = key_of(hole) };

		if (key && bw_key_compare(entry.key, *key) > 0)
			break;
		if ((hole->listed || approximate) && !hole->excepted)
			put_entry(exclude, &entry);
	}
}

static void merge_exception(struct bw_exclude *exclude, const struct bw_entry *entry)
{
	for (unsigned int i = exclude->next_name; i < exclude->name_count; i++)
		exclude->names[i].excepted |= covers(entry->key, &exclude->names[i]);
	/* If there were no keys, a filter may follow, and any name may be in that filter. */
	put_names_before(exclude, &entry->key, !exclude->has_keys);
	put_entry(exclude, entry);
}

int bw_exclude_apply(struct bw_exclude *exclude, struct bw_records *run)
{
	struct bw_records rest = *run;
	struct bw_entry entry;
	int got = 0;

	exclude->out_len = 0;
	switch (run->section) {
	case BLOOMWALL_SECTION_IPV4:
	case BLOOMWALL_SECTION_IPV6:
		while ((got = bw_records_next(&rest, &entry)) > 0)
			exclude_from_range(exclude, &entry);
		break;
	case BLOOMWALL_SECTION_KEYS:
		while (exclude->name_count && (got = bw_records_next(&rest, &entry)) > 0)
			note_listed_names(exclude, entry.key);
		return got;
	case BLOOMWALL_SECTION_EXCEPT_KEYS:
		while ((got = bw_records_next(&rest, &entry)) > 0)
			merge_exception(exclude, &entry);
		break;
	case BLOOMWALL_SECTION_FILTER:
		if (run->len != sizeof(struct bloomwall_filter))
			return 0;
		exclude_from_filter(exclude, run->bytes);
		break;
	default:
		return 0;
	}
	run->bytes = exclude->out;
	run->len = exclude->out_len;
	return got;
}

struct bw_records bw_exclude_last_exceptions(struct bw_exclude *exclude, bool approximate)
{
	exclude->out_len = 0;
	put_names_before(exclude, NULL, approximate);
	return (struct bw_records){ BLOOMWALL_SECTION_EXCEPT_KEYS, exclude->out, exclude->out_len };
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
		bw_notice("%s: excluded local addresses (%s); use --include-local to keep them",
			  list, text);
	for (unsigned int i = 0; i < exclude->name_count; i++) {
		const struct bw_name_hole *hole = &exclude->names[i];

		if (!hole->listed || hole->excepted)
			continue;
		bw_format_entry(&(struct bw_entry){ .kind = BW_KEY, .key = key_of(hole) }, range);
		bw_notice("%s: added an exception for %s, the name of this machine's resolver; use --include-local to block it",
			  list, range);
	}
	if (exclude->filter_changed)
		bw_notice("%s: excluded the local IPv6 addresses in its filter; use --include-local to keep them",
			  list);
}

void bw_upstreams_exempt(const struct bw_upstreams *upstreams, struct bw_list_settings *settings)
{
	settings->named |= BW_SET_EXEMPT;
	settings->exempt.count = 0;
	for (unsigned int i = 0; i < upstreams->count; i++)
		bw_prefixes_add(&settings->exempt, &upstreams->items[i].address);
}
