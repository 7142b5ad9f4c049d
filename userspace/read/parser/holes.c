// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each thread writes its blocks and holes to a journal. If there are holes, three walks follow:
 * one marks the holes and the names above them, one finds which of those names are blocked, and
 * one emits. Memory thus grows with the holes, and not with the blocks.
 */
#include <search.h>

#include "read/parser/holes.h"
#include "read/parser/journal.h"
#include "read/parser/marks.h"
#include "util/util.h"

enum type {
	BLOCK,
	EXPECTED_BLOCK,		/* its detail is the kind of mark that cancels it */
	SUBDOMAINS,		/* a block, and perhaps an exception for the name itself */
	HOLE,			/* its detail is the cause of a skip */
	HOLE_SUBDOMAINS,
	PASS,
	PASS_SUBDOMAINS,
};

#define WATCHED		BIT(0)	/* it matters whether this is blocked */
#define BLOCKED		BIT(1)
#define OPEN		BIT(2)	/* a hole or a pass */
#define BLOCK_INSIDE	BIT(3)

struct bw_holes {
	struct bw_holes *next;
	struct bw_spool journal;
	bool any;		/* is more than a block */
};

struct job {
	struct bw_reader *reader;
	void *marks;
	void *ranges, *blocked_ranges;	/* holes in IPv4, joined where they overlap */
	u64 last_read, last_skipped;	/* a line may have several names */
};

static enum bw_parse_error note(struct bw_reader *reader, enum type type, u8 detail)
{
	struct bw_journal_item item = { reader->parsed.entry, type, detail, reader->number, {} };
	struct bw_member *member = reader->member;

	if (type >= HOLE ? bw_skip_without_icu(reader, true) : bw_entry_needs_icu(&item.entry))
		return BW_OK;
	if (unlikely(!reader->holes)) {
		reader->holes = calloc(1, sizeof(*reader->holes));
		if (!reader->holes) {
			reader->failed = bw_error("out of memory");
			return BW_OK;
		}
		pthread_mutex_lock(&member->lock);
		reader->holes->next = member->holes;
		member->holes = reader->holes;
		pthread_mutex_unlock(&member->lock);
	}
	if (type >= HOLE)
		item.line = bw_span_trim(reader->line);
	reader->holes->any |= type >= SUBDOMAINS;
	if (!reader->failed && bw_journal_add(&reader->holes->journal, &item))
		reader->failed = true;
	return BW_OK;
}

enum bw_parse_error bw_emit_block(struct bw_reader *reader)
{
	return bw_emit(reader) ?: note(reader, BLOCK, 0);
}

enum bw_parse_error bw_emit_subdomains(struct bw_reader *reader)
{
	bool overridden = reader->member->options->subdomains == BW_SUBDOMAINS_YES;

	return bw_emit(reader) ?: note(reader, overridden ? BLOCK : SUBDOMAINS, 0);
}

/* An exception will be as wide as --subdomains says, so the hole has to be. */
static enum bw_parse_error note_opening(struct bw_reader *reader, enum type type, u8 detail)
{
	struct bw_entry *entry = &reader->parsed.entry;
	enum bw_subdomains subdomains = reader->member->options->subdomains;

	if (entry->kind == BW_KEY && subdomains) {
		entry->key.len -= bw_key_is_exact(entry->key);
		if (subdomains == BW_SUBDOMAINS_NO)
			reader->buffer.bytes[entry->key.len++] = BLOOMWALL_KEY_EXACT;
	}
	return note(reader, type, detail);
}

enum bw_parse_error bw_emit_hole(struct bw_reader *reader, enum bw_parse_error cause)
{
	return note_opening(reader, HOLE, cause);
}

enum bw_parse_error bw_emit_wildcard_hole(struct bw_reader *reader, enum bw_parse_error cause)
{
	return note_opening(reader, HOLE_SUBDOMAINS, cause);
}

enum bw_parse_error bw_emit_pass(struct bw_reader *reader, bool only_subdomains)
{
	return note_opening(reader, only_subdomains ? PASS_SUBDOMAINS : PASS, BW_NOT_BLOCKING);
}

void bw_expect_block(struct bw_reader *reader, unsigned int unless_marked)
{
	note(reader, EXPECTED_BLOCK, unless_marked);
}

/* Ranges that overlap are equal, which is an order as long as none in the tree do. */
static int compare_ranges(const void *first, const void *second)
{
	const struct bw_range4 *a = first, *b = second;

	return a->last < b->first ? -1 : a->first > b->last;
}

static bool take_overlap(void **tree, struct bw_range4 range, struct bw_range4 *taken)
{
	struct bw_range4 **found = tfind(&range, tree, compare_ranges), *node;

	if (!found)
		return false;
	node = *found;
	*taken = *node;
	tdelete(node, tree, compare_ranges);
	free(node);
	return true;
}

static int add_range(void **tree, struct bw_range4 range)
{
	struct bw_range4 *node = bw_marks_allocate(sizeof(*node)), other;

	if (!node)
		return -1;
	while (take_overlap(tree, range, &other))
		range = (struct bw_range4){ min(range.first, other.first), max(range.last, other.last) };
	*node = range;
	if (tsearch(node, tree, compare_ranges))
		return 0;
	free(node);
	return bw_error("out of memory");
}

static int mark_hole(void *context, const struct bw_journal_item *item)
{
	const struct bw_entry *entry = &item->entry;
	struct job *job = context;
	u8 room[BW_HOST_ROOM + 1];
	struct bw_entry name;

	if (item->type < SUBDOMAINS || entry->kind == BW_IPV6)
		return 0;
	if (entry->kind == BW_IPV4)
		return add_range(&job->ranges, entry->v4);
	name = bw_exact_name(entry->key, room);
	return bw_marks_set(&job->marks, &name, WATCHED) ?:
	       bw_marks_set_above(&job->marks, &name, WATCHED) ?:
	       bw_marks_set(&job->marks, entry, item->type >= HOLE ? OPEN : 0);
}

static int mark_block(void *context, const struct bw_journal_item *item)
{
	const struct bw_entry *entry = &item->entry;
	struct job *job = context;
	u8 room[BW_HOST_ROOM + 1];
	struct bw_range4 hole;
	struct bw_entry name;

	if (item->type >= HOLE ||
	    (item->type == EXPECTED_BLOCK && bw_is_marked(job->reader, entry, item->detail)))
		return 0;
	while (entry->kind == BW_IPV4 && take_overlap(&job->ranges, entry->v4, &hole))
		if (add_range(&job->blocked_ranges, hole))
			return -1;
	bw_marks_add_above(job->marks, entry, OPEN, BLOCK_INSIDE);
	if (!(bw_marks_get(job->marks, entry) & WATCHED))
		return 0;
	name = bw_exact_name(entry->key, room);
	if (item->type != SUBDOMAINS && bw_marks_get(job->marks, &name) & WATCHED &&
	    bw_marks_set(&job->marks, &name, BLOCKED))
		return -1;
	return bw_marks_set(&job->marks, entry, BLOCKED);
}

static void emit_exception(struct bw_reader *reader, const struct bw_entry *entry)
{
	struct bw_entry *copy = &reader->parsed.entry;

	*copy = *entry;
	copy->exception = true;
	if (entry->kind == BW_KEY)
		copy->key.bytes = memcpy(reader->buffer.bytes, entry->key.bytes, entry->key.len);
	reader->parsed.from_url = false;
	bw_emit(reader);
}

/* Returns why the line is skipped, or else why its exception says more than the line did. */
static enum bw_parse_error open_hole(struct job *job, const struct bw_journal_item *item)
{
	const struct bw_entry *entry = &item->entry;
	bool surrounded = bw_marks_covering(job->marks, entry) & BLOCKED;
	bool too_wide = bw_marks_get(job->marks, entry) & BLOCK_INSIDE;
	u8 room[BW_HOST_ROOM + 1];

	if (entry->kind != BW_KEY)
		surrounded = entry->kind == BW_IPV6 ||
			     tfind(&entry->v4, &job->blocked_ranges, compare_ranges);
	if (!surrounded && (item->type < PASS || too_wide))
		return item->detail;
	if ((item->type == HOLE_SUBDOMAINS || item->type == PASS_SUBDOMAINS) &&
	    bw_marks_above(job->marks, entry) & BLOCKED) {
		struct bw_entry name = bw_exact_name(entry->key, room);

		too_wide |= !(bw_marks_get(job->marks, &name) & OPEN);
	}
	emit_exception(job->reader, entry);
	job->reader->summary.lines_read += item->number != job->last_read;
	job->last_read = item->number;
	return too_wide ? BW_WIDE_EXCEPTION : BW_OK;
}

static int decide(void *context, const struct bw_journal_item *item)
{
	struct job *job = context;
	struct bw_reader *reader = job->reader;
	u8 room[BW_HOST_ROOM + 1];
	enum bw_parse_error cause;

	if (item->type == SUBDOMAINS) {
		struct bw_entry name = bw_exact_name(item->entry.key, room);
		bool overridden = bw_key_is_exact(item->entry.key);

		if (!overridden && !((bw_marks_get(job->marks, &name) |
				      bw_marks_above(job->marks, &item->entry)) & BLOCKED))
			emit_exception(reader, &name);
	} else if (item->type >= HOLE) {
		reader->number = item->number;
		reader->line = item->line;
		cause = open_hole(job, item);
		if (cause && item->number != job->last_skipped) {
			job->last_skipped = item->number;
			bw_summary_skip(reader, cause);
		}
	}
	return reader->failed ? -1 : 0;
}

static int walk(struct job *job, int (*visit)(void *context, const struct bw_journal_item *item))
{
	for (struct bw_holes *holes = job->reader->member->holes; holes; holes = holes->next)
		if (bw_journal_walk(&holes->journal, visit, job))
			return -1;
	return 0;
}

int bw_holes_finish(struct bw_reader *reader)
{
	struct job job = { .reader = reader };
	struct bw_holes *holes = reader->member->holes;
	int err;

	while (holes && !holes->any)
		holes = holes->next;
	if (!holes)
		return 0;
	err = walk(&job, mark_hole) ?: walk(&job, mark_block) ?: walk(&job, decide);
	bw_marks_free(job.marks);
	tdestroy(job.ranges, free);
	tdestroy(job.blocked_ranges, free);
	return err;
}

void bw_holes_free(struct bw_holes *holes)
{
	while (holes) {
		struct bw_holes *next = holes->next;

		bw_spool_release(&holes->journal);
		free(holes);
		holes = next;
	}
}
