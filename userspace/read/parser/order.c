// SPDX-License-Identifier: GPL-2.0-only
/*
 * Formats in which the first rule that matches decides. An exception always wins over an entry,
 * so "deny 192.0.2.1; allow 192.0.2.0/24;" must not give one. Rules that block are emitted at once.
 * All rules also go to a spool, and the exceptions are settled from it at the end of the text.
 */
#include "read/parser/reader.h"
#include "util/memory.h"
#include "util/util.h"

/* Of rules for the same entry, the first of these sorts first. */
enum effect { BLOCKS, BLOCKS_SUBDOMAINS, ALLOWS };

struct rule {
	struct bw_entry entry;		/* in the spool, the bytes of a key follow the rule */
	u64 line;
	enum effect effect;
};

static enum bw_parse_error record(struct bw_reader *reader, enum effect effect)
{
	struct rule rule = { reader->parsed.entry, reader->number, effect };
	struct bw_member *member = reader->member;

	if (bw_skip_without_icu(reader, effect == ALLOWS))
		return BW_OK;
	pthread_mutex_lock(&member->lock);
	if (bw_spool_append(&member->order.spool, &rule, sizeof(rule)) ||
	    (rule.entry.kind == BW_KEY &&
	     bw_spool_append(&member->order.spool, rule.entry.key.bytes, rule.entry.key.len)))
		reader->failed = true;
	member->order.count++;
	member->order.has_exceptions |= effect != BLOCKS;
	pthread_mutex_unlock(&member->lock);
	reader->emitted = true;
	return effect == ALLOWS ? BW_OK : bw_emit(reader);
}

enum bw_parse_error bw_emit_in_order(struct bw_reader *reader)
{
	return record(reader, reader->parsed.entry.exception ? ALLOWS : BLOCKS);
}

enum bw_parse_error bw_emit_wildcard_in_order(struct bw_reader *reader)
{
	if (reader->parsed.entry.exception || reader->member->options->subdomains)
		return bw_emit_in_order(reader);
	return record(reader, BLOCKS_SUBDOMAINS);
}

static int order_of(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static int compare_ip6(struct bw_ip6 a, struct bw_ip6 b)
{
	return order_of(a.hi, b.hi) ?: order_of(a.lo, b.lo);
}

/* An entry comes just before all those that it contains. */
static int compare_entries(const struct bw_entry *a, const struct bw_entry *b)
{
	if (a->kind != b->kind)
		return order_of(a->kind, b->kind);
	if (a->kind == BW_IPV4)
		return order_of(a->v4.first, b->v4.first) ?: order_of(b->v4.last, a->v4.last);
	if (a->kind == BW_IPV6)
		return compare_ip6(a->v6.first, b->v6.first) ?: compare_ip6(b->v6.last, a->v6.last);
	return memcmp(a->key.bytes, b->key.bytes, min(a->key.len, b->key.len)) ?:
	       order_of(a->key.len, b->key.len);
}

static int compare_rules(const void *first, const void *second)
{
	const struct rule *a = first, *b = second;

	return compare_entries(&a->entry, &b->entry) ?: order_of(a->effect, b->effect) ?:
	       order_of(a->line, b->line);
}

/* For an inner entry that does not sort before the outer one. */
static bool contains(const struct bw_entry *outer, const struct bw_entry *inner)
{
	if (outer->kind != inner->kind)
		return false;
	if (outer->kind == BW_IPV4)
		return inner->v4.last <= outer->v4.last;
	if (outer->kind == BW_IPV6)
		return compare_ip6(inner->v6.last, outer->v6.last) <= 0;
	return outer->key.len <= inner->key.len &&
	       !memcmp(outer->key.bytes, inner->key.bytes, outer->key.len);
}

static void emit_exception(struct bw_reader *reader, const struct bw_entry *entry, bool exact)
{
	struct bw_entry *copy = &reader->parsed.entry;

	*copy = *entry;
	copy->exception = true;
	reader->parsed.from_url = false;
	if (entry->kind == BW_KEY) {
		copy->key.bytes = memcpy(reader->buffer.bytes, entry->key.bytes, entry->key.len);
		if (exact)
			reader->buffer.bytes[copy->key.len++] = BLOOMWALL_KEY_EXACT;
	}
	bw_emit(reader);
}

/* The parent of a wildcard is let through, unless a rule blocks that exact name. */
static void settle_parent(struct bw_reader *reader, const struct rule *rule, const struct rule *end)
{
	for (const struct rule *inner = rule; inner < end && contains(&rule->entry, &inner->entry);
	     inner++)
		if (inner->effect == BLOCKS && inner->entry.key.len == rule->entry.key.len + 1)
			return;
	emit_exception(reader, &rule->entry, true);
}

/* A rule that allows is dropped if all it would do is to undo earlier, narrower rules. */
static void settle_exception(struct bw_reader *reader, const struct rule *rule,
			     const struct rule *end, bool needed)
{
	char text[BW_TEXT_MAX];
	u64 undone = 0;

	for (const struct rule *inner = rule; inner < end && contains(&rule->entry, &inner->entry);
	     inner++) {
		if (inner->effect != ALLOWS && inner->line < rule->line)
			undone = inner->line;
		needed |= inner->effect != ALLOWS && inner->line >= rule->line;
	}
	reader->number = rule->line;
	reader->line = (struct bw_span){ text, undone ? bw_format_entry(&rule->entry, text) : 0 };
	if (undone && needed)
		bw_notice("%s:%llu: %s also cancels the earlier rule on line %llu, because an exception always wins",
			  reader->member->name, rule->line, text, undone);
	if (undone && !needed)
		bw_summary_skip(reader, BW_CANCELLED);
	else
		emit_exception(reader, &rule->entry, false);
	reader->line = (struct bw_span){};
}

static void settle(struct bw_reader *reader, const struct rule *rules, const struct rule *end)
{
	const struct rule *outermost = NULL;

	for (const struct rule *rule = rules; rule < end && !reader->failed; rule++) {
		bool covered = outermost && contains(&outermost->entry, &rule->entry);

		if (rule->effect != ALLOWS && !covered)
			outermost = rule;
		if (rule->effect == BLOCKS_SUBDOMAINS && !covered)
			settle_parent(reader, rule, end);
		if (rule->effect != ALLOWS)
			continue;
		if (rule > rules && rule[-1].effect == ALLOWS &&
		    !compare_entries(&rule[-1].entry, &rule->entry))
			continue;
		settle_exception(reader, rule, end, covered);
	}
}

int bw_order_finish(struct bw_reader *reader)
{
	const struct bw_member *member = reader->member;
	struct rule *rules;
	u8 *bytes, *at;

	if (!member->order.has_exceptions)
		return 0;
	rules = bw_memory_new(member->order.count * sizeof(*rules) + member->order.spool.size);
	if (!rules)
		return -1;
	bytes = (u8 *)(rules + member->order.count);
	reader->failed |= bw_spool_read(&member->order.spool, 0, bytes, member->order.spool.size);
	at = bytes;
	for (u64 i = 0; i < member->order.count && !reader->failed; i++) {
		memcpy(&rules[i], at, sizeof(*rules));
		at += sizeof(*rules);
		if (rules[i].entry.kind == BW_KEY) {
			rules[i].entry.key.bytes = at;
			at += rules[i].entry.key.len;
		}
	}
	qsort(rules, member->order.count, sizeof(*rules), compare_rules);
	settle(reader, rules, rules + member->order.count);
	free(rules);
	return reader->failed ? -1 : 0;
}
