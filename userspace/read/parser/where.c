// SPDX-License-Identifier: GPL-2.0-only
#include "read/parser/reader.h"
#include "read/parser/where.h"
#include "util/util.h"

static bool same_text(struct bw_span a, struct bw_span b)
{
	return a.len == b.len && (!a.len || !strncasecmp(a.text, b.text, a.len));
}

void bw_where_init(struct bw_where *where, const struct bw_read_options *options)
{
	*where = (struct bw_where){ .count = options->nr_where };
	for (unsigned int i = 0; i < where->count; i++) {
		struct bw_condition *condition = &where->conditions[i];
		unsigned int first = 0;

		condition->values = bw_string_span(options->where[i]);
		condition->key = bw_span_trim(bw_span_cut(&condition->values, '='));
		while (!same_text(where->conditions[first].key, condition->key))
			first++;
		condition->bit = BIT(first);
		where->all |= condition->bit;
	}
}

static void note_key(struct bw_where *where, struct bw_span key)
{
	size_t len = strlen(where->keys);
	struct bw_span known = { where->keys, len };

	if (!key.len || key.len > 40 || len + key.len + sizeof(", ") > sizeof(where->keys))
		return;
	while (known.len)
		if (same_text(bw_span_trim(bw_span_cut(&known, ',')), key))
			return;
	sprintf(where->keys + len, "%s%.*s", len ? ", " : "", (int)key.len, key.text);
}

u32 bw_where_key(struct bw_reader *reader, struct bw_span key)
{
	struct bw_where *where = reader->member->where;

	if (where->count && !where->kept)
		note_key(where, key);
	for (unsigned int i = 0; i < where->count; i++)
		if (same_text(where->conditions[i].key, key))
			return where->conditions[i].bit;
	return 0;
}

u32 bw_where_column(struct bw_reader *reader, unsigned int column)
{
	const struct bw_where *where = reader->member->where;
	u64 number;

	for (unsigned int i = 0; i < where->count; i++)
		if (bw_span_number(where->conditions[i].key, &number) && number == column + 1)
			return where->conditions[i].bit;
	return 0;
}

static void note_value(struct bw_condition *condition, struct bw_span value)
{
	value.len = min(value.len, sizeof(condition->samples[0]) - 1);
	if (condition->more_samples || !value.len)
		return;
	for (unsigned int i = 0; i < condition->nr_samples; i++)
		if (same_text(bw_string_span(condition->samples[i]), value))
			return;
	if (condition->nr_samples == BW_WHERE_SAMPLES)
		condition->more_samples = true;
	else
		memcpy(condition->samples[condition->nr_samples++], value.text, value.len);
}

/* A value that has commas of its own, such as "Example, Inc.", matches as a whole too. */
static bool accepts(struct bw_span values, struct bw_span value)
{
	if (same_text(bw_span_trim(values), value))
		return true;
	while (values.len)
		if (same_text(bw_span_trim(bw_span_cut(&values, ',')), value))
			return true;
	return false;
}

u32 bw_where_value(struct bw_reader *reader, u32 bits, struct bw_span value)
{
	struct bw_where *where = reader->member->where;
	u32 met = 0;

	for (unsigned int i = 0; i < where->count; i++) {
		struct bw_condition *condition = &where->conditions[i];

		if (!(bits & condition->bit))
			continue;
		if (!where->kept)
			note_value(condition, value);
		if (accepts(condition->values, value)) {
			where->conditions[__ffs64(condition->bit)].met = true;
			met |= condition->bit;
		}
	}
	return met;
}

u32 bw_where_test(struct bw_reader *reader, const char *key, struct bw_span value)
{
	return bw_where_value(reader, bw_where_key(reader, bw_string_span(key)), value);
}

bool bw_where_keep(struct bw_reader *reader, u32 met)
{
	struct bw_where *where = reader->member->where;

	if (!where->count)
		return true;
	met |= reader->member->met;
	reader->filtered = true;
	++*(met == where->all ? &where->kept : &reader->summary.left_out);
	return met == where->all;
}

static int report_condition(const struct bw_where *where, const struct bw_condition *condition,
			    const char *name)
{
	char list[sizeof(condition->samples) + 2 * BW_WHERE_SAMPLES];
	struct bw_span key = condition->key;
	size_t len = 0;

	if (!condition->nr_samples && !*where->keys)
		return bw_error("%s: --where needs a table, a JSON or YAML document, a rule set or sections, and this file has no such keys; leave the flag out",
				name);
	if (!condition->nr_samples)
		return bw_error("%s: --where matches nothing, because there is no value for \"%.*s\"; the keys include: %s",
				name, (int)key.len, key.text, where->keys);
	for (unsigned int i = 0; i < condition->nr_samples; i++)
		len += sprintf(list + len, "%s%s", i ? ", " : "", condition->samples[i]);
	return bw_error("%s: --where %.*s=%.*s matches nothing%s; the values of %.*s %s: %s", name,
			(int)key.len, key.text, (int)condition->values.len, condition->values.text,
			!condition->met ? "" : where->all == 1 ? " that holds an entry" :
						   " together with the other conditions",
			(int)key.len, key.text, condition->more_samples ? "include" : "are", list);
}

int bw_where_check(const struct bw_where *where, const char *name)
{
	if (!where->count || where->kept)
		return 0;
	name = name ?: "the input";
	for (unsigned int i = 0; i < where->count; i++)
		if (where->conditions[i].bit == BIT(i) && !where->conditions[i].met)
			return report_condition(where, &where->conditions[i], name);
	return report_condition(where, &where->conditions[where->count - 1], name);
}
