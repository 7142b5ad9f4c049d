/* SPDX-License-Identifier: GPL-2.0-only */
/* What reading a list gives: entries, which go to a sink, and a summary. */
#ifndef BLOOMWALL_READ_PARSER_RESULT_H
#define BLOOMWALL_READ_PARSER_RESULT_H

#include "core/util/entry.h"
#include "entry/parse_error.h"

struct bw_infile;

/* Each format has a number, which is its position in the table. */
#define BW_FORMAT(name) BW_FORMAT_##name
enum {
#include "read/parser/format_table.h"
	, BW_NR_FORMATS
};
#undef BW_FORMAT

struct bw_sink {
	/*
	 * Gets each entry in no particular order, duplicates too; a key lasts only for the call.
	 * Returns 0, or -1 after reporting.
	 */
	int (*take)(void *context, const struct bw_entry *entry);
	/*
	 * If set, gets a compiled file from its first byte, in place of take(). Without it, an
	 * approximate one is an error, as its entries cannot be listed.
	 */
	int (*take_compiled)(void *context, struct bw_infile *stream);
	void *context;
};

#define BW_QUOTES 3

struct bw_skipped {
	u64 lines;
	struct bw_quote {
		u64 line;
		char text[256];		/* FILE:LINE: the start of the line */
	} first[BW_QUOTES];
};

/* What was read. Entries are counted as they were given to the sink. */
struct bw_summary {
	u32 files;
	const char *formats[BW_NR_FORMATS];	/* the names of those that were found, or NULL */
	bool compiled;
	u64 ipv4, ipv6, names, urls;
	u64 exceptions;			/* not counted above */
	u64 roots;			/* URLs that became exact names */
	u64 lines_read;			/* those that gave an entry */
	u64 lines_unreadable;
	u64 lines_unsupported;		/* with those that are meant to block nothing */
	u64 lines_to_scan;		/* skipped ones in which --format scan would find something */
	u64 left_out;			/* rows that --where did not keep */
	struct bw_skipped skipped[BW_NR_PARSE_ERRORS];

	/* For the caller to fill in. */
	u64 duplicates;			/* or covered by another entry */
	u64 excluded;
	u64 cancelled;			/* by exceptions */
};

/**
 * bw_summary_add() - add one summary to another
 * @total: the sum
 * @part: the summary to add
 */
void bw_summary_add(struct bw_summary *total, const struct bw_summary *part);

/**
 * bw_summary_print() - print what was read and skipped on standard error
 * @label: the name of the command or list
 * @summary: the summary
 */
void bw_summary_print(const char *label, const struct bw_summary *summary);

/**
 * bw_summary_print_skipped() - print only the skipped lines, if there are any
 * @summary: the summary
 *
 * This is for commands that print their result on standard output.
 */
void bw_summary_print_skipped(const struct bw_summary *summary);

/**
 * bw_refuse_unreadable() - report that most lines of a FILE are unreadable
 * @path: the FILE
 * @summary: its summary
 * @advice: text to append to the message
 *
 * Return: -1.
 */
int bw_refuse_unreadable(const char *path, const struct bw_summary *summary, const char *advice);

static inline u64 bw_summary_entries(const struct bw_summary *summary)
{
	return summary->ipv4 + summary->ipv6 + summary->names + summary->urls;
}

static inline bool bw_summary_only_exceptions(const struct bw_summary *summary)
{
	return summary->exceptions && !bw_summary_entries(summary);
}

static inline bool bw_summary_mostly_unreadable(const struct bw_summary *summary)
{
	return summary->lines_unreadable > summary->lines_read + summary->lines_unsupported;
}

#endif
