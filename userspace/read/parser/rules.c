// SPDX-License-Identifier: GPL-2.0-only
/*
 * In Adblock's order, an important exception beats an important block, which beats an exception,
 * which beats a block. In a list, an exception always wins. So an exception that an important
 * block covers is left out. One that has an important block inside it is applied here, to the
 * other rules, and is then left out too. That cannot be done if a block lies around it, or if
 * there are entries of other formats that it may protect: then it stays, and the summary says so.
 * An exception for "*.a.example" that meets a block of a.example is treated in the same way.
 */
#include "core/util/key.h"
#include "read/parser/journal.h"
#include "read/parser/marks.h"
#include "read/parser/reader.h"
#include "read/parser/rules.h"
#include "util/util.h"

/* With the BW_RULE_ flags, these make a rule's detail: how it was written. */
#define WRITTEN_EXCEPTION	BIT(5)
#define WRITTEN_EXACT		BIT(6)
#define FROM_URL		BIT(7)

enum type {
	RULE,
	INVERTED_RULE,	/* it was read and counted as an exception, but is an entry */
	FILE_NAME,	/* of the rules that follow, in place of a line */
};

#define IMPORTANT	BIT(0)	/* an important block */
#define EXCEPTED	BIT(1)	/* an exception that is not important */
#define EXCEPTED_BELOW	BIT(2)	/* the same, for the subdomains only */
#define CONTESTED	BIT(3)	/* an exception with a block inside that it must not cancel */
#define WATCHED		BIT(4)	/* it matters whether this is blocked */
#define BLOCKED		BIT(5)
#define APPLIED		BIT(6)	/* a contested exception that is applied here */
#define KEPT		BIT(7)	/* one that cannot be */
#define IMPORTANT_BELOW	BIT(8)	/* an important block, of the subdomains only */

struct bw_rules {
	pthread_mutex_t lock;
	struct bw_spool journal;
	struct bw_spool earlier;	/* what bw_rules_end_file() took from the journal */
	bool any_inverted;
	void *bad[2];		/* what $badfilter names: the rules written as exact are second */
	u64 blocks;
	bool interact;		/* a rule is important, or is for subdomains only */
};

struct addition {
	struct bw_reader *reader;
	struct bw_rules *rules;
	u8 detail;
};

struct job {
	struct bw_rules *rules;
	const struct bw_sink *sink;
	void *marks;
	bool has_other_entries;

	/* For the summary of the rules that are skipped. */
	char name[BW_JOURNAL_LINE_MAX + 1];
	struct bw_member member;
	struct bw_reader reader;
	struct bw_summary *total;
};

struct bw_rules *bw_rules_new(void)
{
	struct bw_rules *rules = calloc(1, sizeof(*rules));

	if (!rules)
		bw_error("out of memory");
	else
		pthread_mutex_init(&rules->lock, NULL);
	return rules;
}

void bw_rules_free(struct bw_rules *rules)
{
	if (!rules)
		return;
	bw_spool_release(&rules->journal);
	bw_spool_release(&rules->earlier);
	bw_marks_free(rules->bad[0]);
	bw_marks_free(rules->bad[1]);
	free(rules);
}

/* Returns the rules that the text adds to, or NULL after reporting. */
static struct bw_rules *join(struct bw_member *member)
{
	struct bw_journal_item item = { .type = FILE_NAME };
	struct bw_rules *rules;

	pthread_mutex_lock(&member->lock);
	rules = member->rules;
	if (unlikely(!rules)) {
		item.line = bw_string_span(member->name);
		if (item.line.len > BW_JOURNAL_LINE_MAX)
			item.line = bw_span_from(item.line, item.line.len - BW_JOURNAL_LINE_MAX);
		rules = member->options->rules ?: bw_rules_new();
		member->rules = rules;
		if (rules && bw_journal_add(&rules->journal, &item))
			rules = NULL;
	}
	pthread_mutex_unlock(&member->lock);
	return rules;
}

static bool is_exact(const struct bw_entry *entry)
{
	return entry->kind == BW_KEY && bw_key_is_exact(entry->key);
}

static bool is_name(const struct bw_entry *entry)
{
	return entry->kind == BW_KEY && !bw_key_is_url(entry->key);
}

static struct bw_entry with_subdomains(struct bw_entry entry)
{
	if (is_exact(&entry))
		entry.key.len--;
	return entry;
}

static u8 detail_of(const struct bw_parsed *parsed, unsigned int flags)
{
	return flags | (parsed->entry.exception ? WRITTEN_EXCEPTION : 0) |
	       (is_exact(&parsed->entry) ? WRITTEN_EXACT : 0) | (parsed->from_url ? FROM_URL : 0);
}

static u64 bad_flag(u8 detail)
{
	return BIT_ULL(detail & (WRITTEN_EXACT - 1));
}

static int take_rule(void *context, const struct bw_entry *entry)
{
	const struct addition *addition = context;
	const struct bw_reader *reader = addition->reader;
	struct bw_rules *rules = addition->rules;
	struct bw_journal_item item = {
		*entry, RULE, addition->detail, reader->number, bw_span_trim(reader->line)
	};
	int err;

	pthread_mutex_lock(&rules->lock);
	rules->blocks += !entry->exception;
	rules->interact |= !!(item.detail & (BW_RULE_IMPORTANT | BW_RULE_SUBDOMAINS));
	err = bw_journal_add(&rules->journal, &item);
	pthread_mutex_unlock(&rules->lock);
	return err;
}

void bw_rules_add(struct bw_reader *reader, unsigned int flags)
{
	struct addition addition = { reader, join(reader->member), detail_of(&reader->parsed, flags) };
	const struct bw_sink journal = { .take = take_rule, .context = &addition };
	const struct bw_sink *sink = reader->sink;

	reader->failed |= !addition.rules;
	reader->sink = &journal;
	bw_emit(reader);
	reader->sink = sink;
}

void bw_rules_cancel(struct bw_reader *reader, unsigned int flags)
{
	struct bw_entry entry = with_subdomains(reader->parsed.entry);
	struct bw_rules *rules = join(reader->member);
	u8 detail = detail_of(&reader->parsed, flags);

	if (bw_skip_without_icu(reader, !entry.exception))
		return;
	if (!rules) {
		reader->failed = true;
		return;
	}
	pthread_mutex_lock(&rules->lock);
	if (bw_marks_set(&rules->bad[!!(detail & WRITTEN_EXACT)], &entry, bad_flag(detail)))
		reader->failed = true;
	pthread_mutex_unlock(&rules->lock);
}

static int keep_rule(void *context, const struct bw_journal_item *item)
{
	return bw_journal_add(context, item);
}

static int invert_rule(void *context, const struct bw_journal_item *item)
{
	struct bw_journal_item rule = *item;

	if (rule.type == RULE) {
		rule.type = INVERTED_RULE;
		rule.entry.exception = false;
	}
	return bw_journal_add(context, &rule);
}

int bw_rules_end_file(struct bw_rules *rules, bool invert)
{
	int err = bw_journal_walk(&rules->journal, invert ? invert_rule : keep_rule,
				  &rules->earlier);

	rules->any_inverted |= invert;
	bw_spool_truncate(&rules->journal, 0);
	return err;
}

static bool is_bad(const struct job *job, const struct bw_journal_item *rule)
{
	struct bw_entry entry = with_subdomains(rule->entry);

	return bw_marks_get(job->rules->bad[!!(rule->detail & WRITTEN_EXACT)], &entry) &
	       bad_flag(rule->detail);
}

static bool is_live(const struct job *job, const struct bw_journal_item *item)
{
	return item->type != FILE_NAME && !is_bad(job, item);
}

/* --subdomains overrides what a wildcard says. */
static bool is_only_below(const struct job *job, const struct bw_journal_item *rule)
{
	return rule->detail & BW_RULE_SUBDOMAINS && !job->member.options->subdomains;
}

static int mark_rule(void *context, const struct bw_journal_item *rule)
{
	const struct bw_entry *entry = &rule->entry;
	bool important = rule->detail & BW_RULE_IMPORTANT;
	struct job *job = context;
	u8 room[BW_HOST_ROOM + 1];
	u64 flags = !important ? 0 : is_only_below(job, rule) ? IMPORTANT_BELOW : IMPORTANT;

	if (!is_live(job, rule))
		return 0;
	if (entry->exception)
		flags = important ? 0 : is_only_below(job, rule) ? EXCEPTED_BELOW : EXCEPTED;
	if (is_name(entry) && (entry->exception || is_only_below(job, rule))) {
		struct bw_entry name = bw_exact_name(entry->key, room);

		if (bw_marks_set(&job->marks, &name, WATCHED) ||
		    bw_marks_set_above(&job->marks, &name, WATCHED))
			return -1;
	}
	return flags ? bw_marks_set(&job->marks, entry, flags) : 0;
}

static int mark_block(void *context, const struct bw_journal_item *rule)
{
	const struct bw_entry *entry = &rule->entry;
	struct bw_entry name = with_subdomains(*entry);
	struct job *job = context;

	if (!is_live(job, rule) || entry->exception)
		return 0;
	if (rule->detail & BW_RULE_IMPORTANT)
		bw_marks_add_above(job->marks, entry, EXCEPTED | EXCEPTED_BELOW, CONTESTED);
	if (is_only_below(job, rule)) {
		bool contests = rule->detail & BW_RULE_IMPORTANT &&
				bw_marks_get(job->marks, entry) & EXCEPTED;

		return bw_marks_set(&job->marks, entry, BLOCKED | (contests ? CONTESTED : 0));
	}
	if (bw_marks_get(job->marks, &name) & EXCEPTED_BELOW &&
	    bw_marks_set(&job->marks, &name, CONTESTED))
		return -1;
	if (!(bw_marks_get(job->marks, entry) & WATCHED))
		return 0;
	if (is_name(entry)) {
		u8 room[BW_HOST_ROOM + 1];

		name = bw_exact_name(name.key, room);
		if (bw_marks_set(&job->marks, &name, BLOCKED))
			return -1;
	}
	return bw_marks_set(&job->marks, entry, BLOCKED);
}

/* Whether an important block covers all that an exception does. */
static bool is_outranked(const struct job *job, const struct bw_journal_item *rule)
{
	struct bw_entry name = with_subdomains(rule->entry);

	return bw_marks_covering(job->marks, &rule->entry) & IMPORTANT ||
	       bw_marks_above(job->marks, &name) & IMPORTANT_BELOW ||
	       (is_only_below(job, rule) && bw_marks_get(job->marks, &name) & IMPORTANT_BELOW);
}

/* Whether the rules block a name itself, whatever they do to its subdomains. */
static bool is_name_blocked(const struct job *job, const struct bw_entry *name)
{
	u8 room[BW_HOST_ROOM + 1];
	struct bw_entry exact = bw_exact_name(name->key, room);
	u64 own = bw_marks_get(job->marks, name) & (IMPORTANT | EXCEPTED);
	u64 above = bw_marks_above(job->marks, name);

	own |= bw_marks_get(job->marks, &exact);
	return (own | above) & (IMPORTANT | IMPORTANT_BELOW) ||
	       ((own | above) & BLOCKED && !((own | above) & (EXCEPTED | EXCEPTED_BELOW)));
}

static int mark_contested(void *context, const struct bw_journal_item *rule)
{
	const struct bw_entry *entry = &rule->entry;
	struct job *job = context;
	bool needed;

	if (!is_live(job, rule) || !entry->exception || rule->detail & BW_RULE_IMPORTANT ||
	    !(bw_marks_get(job->marks, entry) & CONTESTED) || is_outranked(job, rule))
		return 0;
	needed = job->has_other_entries || !is_name(entry) ||
		 bw_marks_above(job->marks, entry) & BLOCKED;
	return bw_marks_set(&job->marks, entry, needed ? KEPT : APPLIED);
}

static int give(struct job *job, const struct bw_entry *entry)
{
	return job->sink->take(job->sink->context, entry);
}

static int report(struct job *job, const struct bw_journal_item *rule, enum bw_parse_error cause)
{
	job->reader.number = rule->number;
	job->reader.line = rule->line;
	bw_summary_skip(&job->reader, cause);
	return job->reader.failed ? -1 : 0;
}

/* The rule was counted as read. */
static int skip(struct job *job, const struct bw_journal_item *rule, enum bw_parse_error cause)
{
	const struct bw_entry *entry = &rule->entry;
	struct bw_summary *total = job->total;

	if (entry->exception || rule->type == INVERTED_RULE)
		total->exceptions--;
	else if (entry->kind != BW_KEY)
		--*(entry->kind == BW_IPV4 ? &total->ipv4 : &total->ipv6);
	else
		--*(is_name(entry) ? &total->names : &total->urls);
	if (rule->detail & FROM_URL && is_exact(entry) && total->roots)
		total->roots--;
	total->lines_read--;
	job->reader.skips_exception = entry->exception;
	return report(job, rule, cause);
}

static int give_exception(struct job *job, const struct bw_journal_item *rule)
{
	const struct bw_entry *entry = &rule->entry;

	if (!(rule->detail & BW_RULE_IMPORTANT) &&
	    (is_outranked(job, rule) || bw_marks_get(job->marks, entry) & APPLIED))
		return skip(job, rule, BW_CANCELLED);
	if (is_only_below(job, rule) && is_name_blocked(job, entry) &&
	    report(job, rule, BW_WIDE_EXCEPTION))
		return -1;
	return give(job, entry);
}

static int give_block(struct job *job, const struct bw_journal_item *rule)
{
	struct bw_entry entry = rule->entry, name = with_subdomains(entry);
	u64 own = bw_marks_get(job->marks, &name), above = bw_marks_above(job->marks, &name);
	u8 room[BW_HOST_ROOM + 1];

	if (rule->detail & BW_RULE_IMPORTANT) {
		if ((bw_marks_above(job->marks, &entry) | own) & KEPT)
			return skip(job, rule, BW_INSIDE_EXCEPTION);
	} else if ((above | own | bw_marks_get(job->marks, &entry)) & APPLIED) {
		/* An exception for the subdomains leaves the name itself blocked. */
		if (above & APPLIED || !(own & APPLIED) || own & EXCEPTED || is_only_below(job, rule))
			return skip(job, rule, BW_CANCELLED);
		entry = bw_exact_name(entry.key, room);
	}
	if (give(job, &entry))
		return -1;
	if (!is_only_below(job, rule) || bw_key_is_word(entry.key) || is_name_blocked(job, &entry))
		return 0;
	name = bw_exact_name(entry.key, room);
	name.exception = true;
	return give(job, &name);
}

static int give_rule(void *context, const struct bw_journal_item *item)
{
	struct job *job = context;

	if (item->type == FILE_NAME) {
		/* The next file's lines are numbered from 1 again. */
		bw_summary_add(job->total, &job->reader.summary);
		job->reader.summary = (struct bw_summary){};
		snprintf(job->name, sizeof(job->name), "%.*s", (int)item->line.len,
			 item->line.text ?: "");
		return 0;
	}
	if (is_bad(job, item))
		return skip(job, item, BW_BADFILTER);
	if (!job->marks)
		return give(job, &item->entry);
	return item->entry.exception ? give_exception(job, item) : give_block(job, item);
}

int bw_rules_finish(const struct bw_read_options *options, const struct bw_sink *sink,
		    struct bw_summary *total)
{
	const struct bw_rules *rules = options->rules;
	const struct bw_spool *journal = rules->earlier.size ? &rules->earlier : &rules->journal;
	struct job *job = calloc(1, sizeof(*job));
	int err = 0;

	if (!job)
		return bw_error("out of memory");
	job->rules = options->rules;
	job->sink = sink;
	job->total = total;
	job->has_other_entries = bw_summary_entries(total) > rules->blocks || rules->any_inverted;
	job->member.name = job->name;
	job->member.options = options;
	job->reader.member = &job->member;
	if (job->rules->interact)
		err = bw_journal_walk(journal, mark_rule, job) ?:
		      bw_journal_walk(journal, mark_block, job) ?:
		      bw_journal_walk(journal, mark_contested, job);
	err = err ?: bw_journal_walk(journal, give_rule, job);
	bw_summary_add(total, &job->reader.summary);
	bw_marks_free(job->marks);
	free(job);
	return err;
}
