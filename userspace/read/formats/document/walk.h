/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts that look for entries in a document share. walk.c explains the rules. */
#ifndef BLOOMWALL_READ_FORMATS_DOCUMENT_WALK_H
#define BLOOMWALL_READ_FORMATS_DOCUMENT_WALK_H

#include "read/formats/document/document.h"
#include "read/formats/table/words.h"

/* How many values are looked at to tell what an array or object holds. */
#define SAMPLE 32

/* Words that mark an allow list even among other words, where "safe" or "direct" would not. */
#define ALLOW_LIST_WORDS "whitelist whitelisted allowlist allowlisted allowed exceptions"

/* Each pass is made only if those before it found nothing. */
enum pass {
	NAMED_ENTRIES,			/* lists, addresses, and what a key says is an entry */
	ANY_RECORDS,			/* also a record's only name, whatever its key */
	ANYWHERE,			/* also lone objects, and those under keys such as "reports" */
};

struct walk {
	struct bw_document *document;
	struct bw_reader *reader;
	enum pass pass;
	bool is_empty_list;		/* the document has an empty list, outside any record */
	u64 empty_lists;
	u64 found;			/* values that were read, skipped or left out */
};

/* What a node inherits from those around it. */
struct scope {
	struct bw_heading heading;	/* of the nearest key */
	enum bw_intent intent;
	enum bw_value_type type;
	const struct bw_node *action;	/* the field that made the intent unclear */
	u32 met, failed;		/* conditions of --where */
	bool searching;			/* for the key that --column names */
	bool is_record, in_record;
	bool in_rules;
	bool clash_set;
};

/* How likely it is that a field of an object is its entry. */
enum rank { NOT_ENTRY, UNREADABLE, LINKED_ADDRESS, SOME_NAME, SOME_ADDRESS, NAMED, INDICATOR };

/* walk_scope.c */
bool bw_walk_start_value(struct walk *walk, const struct bw_node *node, struct bw_span text,
			const struct scope *scope);
void bw_walk_read_text(struct walk *walk, const struct bw_node *node, struct bw_span text,
		      const struct scope *scope);
void bw_walk_skip_node(struct walk *walk, const struct bw_node *node, const struct scope *scope,
		      enum bw_parse_error cause);
void bw_walk_test_details(struct walk *walk, struct bw_node *record, struct scope *scope);
void bw_walk_read_fields(struct walk *walk, struct bw_node *object, struct scope *scope);
struct scope bw_walk_enter(struct walk *walk, struct bw_node *member, struct scope scope);

/* walk_record.c */
void bw_walk_refuse_unclear(struct walk *walk, const struct bw_node *node, struct bw_span one,
			   struct bw_span other);
bool bw_walk_read_range(struct walk *walk, struct bw_node *object, const struct scope *scope);
enum rank bw_walk_rank_field(struct walk *walk, struct bw_node *field, const struct scope *scope);
void bw_walk_read_best(struct walk *walk, struct bw_node *object, enum rank best,
		      const struct scope *scope);

/* walk_sing_box.c */
bool bw_walk_is_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope);
void bw_walk_read_sing_box(struct walk *walk, struct bw_node *object, const struct scope *scope);

static inline struct bw_span key_of(const struct walk *walk, const struct bw_node *node)
{
	return bw_node_key(walk->document, node);
}

static inline struct bw_span value_of(const struct walk *walk, const struct bw_node *node)
{
	return bw_node_value(walk->document, node);
}

static inline bool is_container(const struct bw_node *node)
{
	return node->type >= BW_NODE_ARRAY;
}

static inline struct bw_node *member_named(const struct walk *walk, struct bw_node *object,
				    const char *names)
{
	if (object->type == BW_NODE_OBJECT)
		bw_for_each_child(member, object)
			if (bw_span_among(key_of(walk, member), names))
				return member;
	return NULL;
}

/* A key such as "Acme Info Links, Inc." or "a.example" is data, and its words mean nothing. */
static inline struct bw_heading heading_of(const struct walk *walk, const struct bw_node *node)
{
	struct bw_span key = key_of(walk, node);
	struct bw_heading heading = bw_heading_of(key);

	if (bw_span_has(key, '.') || (is_container(node) && bw_span_has(key, ' ')))
		return (struct bw_heading){
			.intent = !bw_span_has(key, '.') && bw_has_word(key, ALLOW_LIST_WORDS) ?
				  heading.intent : bw_intent_of_title(key)
		};
	return heading;
}

/* Whether the text is an entry, which is then in reader->parsed. */
static inline bool is_entry(struct walk *walk, struct bw_span text)
{
	return text.len <= BW_LINE_MAX && !bw_parse_any(text, &walk->reader->parsed);
}

static inline bool is_address(struct walk *walk, struct bw_span text)
{
	return !bw_parse_addresses(text, &walk->reader->parsed);
}

#endif
